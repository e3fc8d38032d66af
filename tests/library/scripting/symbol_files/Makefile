# One program's symbols in each form that real tools write. The results are committed.
# nocash.sym follows no$gba's help text and the output of armips; no tool here writes it.
CROSS ?= arm-none-eabi-
FLAGS := -mcpu=arm7tdmi -mthumb -O1 -ffunction-sections -fdata-sections -fno-exceptions -fno-ident

all:
	$(CROSS)gcc $(FLAGS) -c game.c other.cpp
	$(CROSS)ld -n -e start -Ttext=0x08000000 -Tdata=0x08000100 -Tbss=0x03000000 --demangle \
		-Map=game.map game.o other.o -o game.elf
	chmod -x game.elf && rm game.o other.o
	$(CROSS)nm game.elf > nm.txt
	$(CROSS)nm --print-size --demangle --numeric-sort game.elf > nm-sized.txt
	nm --print-size game.elf > nm-of-the-host.txt
	$(CROSS)objdump -t game.elf > objdump.txt
	sort -u objdump.txt | grep -E '^0[2389]' \
		| perl -pe 's/^(\w{8}) (\w).{6} \S+\t(\w{8}) (\S+)$$/\1 \2 \3 \4/' > pret.sym
