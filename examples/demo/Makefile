# Builds the demo ROM. Needs arm-none-eabi-gcc, and Python for the art.
#
#   make            build/demo.gba and build/demo.sym
#   make check      compare them with the package's copies
#   make install    replace the package's copies

BUILD ?= build
PYTHON ?= python3
CROSS ?= arm-none-eabi-
DATA = ../../gbaemu/_data

CPU = -mcpu=arm7tdmi -mthumb
# Without section anchors every variable is reached through its own address, which reads better
# in a disassembly.
CFLAGS = $(CPU) -std=c11 -O2 -g -Wall -Wextra -Werror -ffreestanding -fno-strict-aliasing \
         -fno-section-anchors -fno-optimize-sibling-calls -Isrc -I$(BUILD)
SOURCES = src/start.s $(sort $(wildcard src/*.c)) $(BUILD)/assets.c

all: $(BUILD)/demo.gba $(BUILD)/demo.sym

$(BUILD)/assets.c: $(wildcard art/*.py)
	mkdir -p $(BUILD)
	$(PYTHON) -B -m art $(BUILD)

$(BUILD)/demo.elf: $(SOURCES) $(wildcard src/*.h) src/rom.ld Makefile
	$(CROSS)gcc $(CFLAGS) -nostdlib -T src/rom.ld $(SOURCES) -lgcc -o $@

$(BUILD)/demo.gba: $(BUILD)/demo.elf
	$(CROSS)objcopy -O binary $< $@

$(BUILD)/demo.sym: $(BUILD)/demo.elf
	$(CROSS)nm -S --size-sort $< > $@
	LC_ALL=C sort -o $@ $@

check: all
	cmp $(BUILD)/demo.gba $(DATA)/demo.gba
	cmp $(BUILD)/demo.sym $(DATA)/demo.sym

install: all
	cat $(BUILD)/demo.gba > $(DATA)/demo.gba
	cat $(BUILD)/demo.sym > $(DATA)/demo.sym

clean:
	rm -f $(addprefix $(BUILD)/,assets.c assets.h demo.elf demo.gba demo.sym)

.PHONY: all check install clean
.DELETE_ON_ERROR:
