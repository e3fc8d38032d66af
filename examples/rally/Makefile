# Builds rally.gba, and rally.sym beside it, with gcc-arm-none-eabi. Both are committed, so that
# the tests run without a cross-compiler.

CROSS ?= arm-none-eabi-
# Without inlining, each function keeps a name that a test can call or wait for.
FLAGS := -mcpu=arm7tdmi -mthumb -std=c11 -O1 -fno-inline -Wall -Wextra -Werror -ffreestanding \
	-nostdlib -T src/link.ld

.PHONY: all check
all: rally.gba rally.sym

rally.gba rally.sym: %: build/%
	cp $< $@

check: build/rally.gba build/rally.sym
	cmp build/rally.gba rally.gba
	cmp build/rally.sym rally.sym

build/rally.elf: src/start.s src/main.c src/link.ld Makefile
	mkdir -p build
	$(CROSS)gcc $(FLAGS) src/start.s src/main.c -lgcc -o $@

build/rally.gba: build/rally.elf
	$(CROSS)objcopy -O binary $< $@
	chmod -x $@

# The marks $a, $t and $d among the special symbols tell ARM code from Thumb.
build/rally.sym: build/rally.elf
	LC_ALL=C $(CROSS)nm --numeric-sort --print-size --special-syms $< > $@
