# Rebuilds the built-in BIOS with gcc-arm-none-eabi. The image is committed, so that installing
# needs no cross-compiler; `make check` fails if it is not what these sources give.

CROSS ?= arm-none-eabi-
IMAGE := ../../gbaemu/_data/bios.bin
BUILD := ../../build/bios
SOURCES := $(sort $(wildcard *.S *.c))
FLAGS := -mcpu=arm7tdmi -marm -std=c11 -O2 -Wall -Wextra -Werror -ffreestanding -nostdlib \
	-ffixed-r11 -fno-tree-loop-distribute-patterns -Wa,--fatal-warnings -T bios.ld

.PHONY: all check image
all: image
	cp $(BUILD)/bios.bin $(IMAGE)

check: image
	cmp $(BUILD)/bios.bin $(IMAGE)

image:
	mkdir -p $(BUILD)
	$(CROSS)gcc $(FLAGS) $(SOURCES) -o $(BUILD)/bios.elf
	$(CROSS)objcopy -O binary --pad-to 0x4000 $(BUILD)/bios.elf $(BUILD)/bios.bin
	chmod -x $(BUILD)/bios.bin
