# Builds each TOPIC/NAME.c or TOPIC/NAME.S into NAME.gba and NAME.sym beside it, with
# gcc-arm-none-eabi. Both are committed, so that tests need no cross-compiler.
#
#   make            the test programs whose sources changed
#   make check      rebuilds all guest code (these, the BIOS and the demo) and fails on a difference

CROSS ?= arm-none-eabi-
BUILD := ../../build/roms
OTHER_GUESTS := ../../csrc/bios $(dir $(wildcard ../../examples/demo/Makefile))

RUNTIME := runtime/start.S runtime/support.c
PROGRAMS := $(sort $(basename $(filter-out runtime/%,$(wildcard */*.c */*.S))))
SHARED := $(wildcard runtime/*) Makefile
FLAGS := -mcpu=arm7tdmi -mthumb -std=gnu11 -O2 -Wall -Wextra -Werror -ffreestanding -nostdlib \
	-fno-tree-loop-distribute-patterns -fno-strict-aliasing -fno-delete-null-pointer-checks \
	--param=min-pagesize=0 -Iruntime -T runtime/link.ld \
	-Wa,--fatal-warnings -Wl,--no-warn-rwx-segments

.PHONY: all check
.SECONDEXPANSION:

all: $(PROGRAMS:=.gba)

check: $(PROGRAMS:%=check-%)
	@for guest in $(OTHER_GUESTS); do $(MAKE) -C $$guest check || exit 1; done

# $(call build,SOURCE,OUTPUT) writes OUTPUT.gba and OUTPUT.sym. The symbols are in nm's form, but
# with the odd address that a Thumb function is called by.
define build
	@mkdir -p $(dir $(BUILD)/$*)
	@$(CROSS)gcc $(FLAGS) $(RUNTIME) $1 -lgcc -o $(BUILD)/$*.elf
	@$(CROSS)objcopy -O binary $(BUILD)/$*.elf $2.gba && chmod -x $2.gba
	@$(CROSS)readelf --syms --wide --sym-base=10 $(BUILD)/$*.elf \
		| awk '$$4 ~ /FUNC|OBJECT|NOTYPE/ && $$7 ~ /^[0-9]/ && $$8 ~ /^[A-Za-z]/ \
			{ kind = $$4 == "FUNC" ? "T" : $$4 == "OBJECT" ? "D" : "?"; \
			printf "%s %08x %s %s\n", $$2, $$3, kind, $$8 }' \
		| LC_ALL=C sort > $2.sym
endef

SOURCE = $$(wildcard $$*.c $$*.S) $$(wildcard $$(dir $$*)*.h)

%.gba: $(SOURCE) $(SHARED)
	$(call build,$<,$*)

$(PROGRAMS:%=check-%): check-%: $(SOURCE)
	$(call build,$<,$(BUILD)/$*)
	@cmp $(BUILD)/$*.gba $*.gba && cmp $(BUILD)/$*.sym $*.sym
