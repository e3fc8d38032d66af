# Builds coins.gba, and coins.sym beside it, with gcc-arm-none-eabi. Both are committed, so that
# the tests run without a cross-compiler.

CROSS ?= arm-none-eabi-
# Without inlining, each function keeps a name that a test can call or wait for.
FLAGS := -mcpu=arm7tdmi -mthumb -std=c11 -O1 -fno-inline -Wall -Wextra -Werror -ffreestanding \
	-nostdlib -T src/link.ld

.PHONY: all check
all: coins.gba coins.sym

coins.gba coins.sym: %: build/%
	cp $< $@

check: build/coins.gba build/coins.sym
	cmp build/coins.gba coins.gba
	cmp build/coins.sym coins.sym

build/coins.elf: src/start.s src/main.c src/link.ld Makefile
	mkdir -p build
	$(CROSS)gcc $(FLAGS) src/start.s src/main.c -lgcc -o $@

build/coins.gba: build/coins.elf
	$(CROSS)objcopy -O binary $< $@
	chmod -x $@

# The marks $a, $t and $d among the special symbols tell ARM code from Thumb.
build/coins.sym: build/coins.elf
	LC_ALL=C $(CROSS)nm --numeric-sort --print-size --special-syms $< > $@
