// Macros for the programs that count single cycles.
#include "guest.h"

// clang-format off

@ Reports a register and ends the program.
.macro finish_with register
    movs r0, \register
    bl report
    bl finish
    .ltorg
.endm

@ ARM code in IWRAM: takes five cycles more than the register says.
.macro delay register
    movs ip, \register, lsl #31
    movmi ip, ip, lsl ip
    bcs .Lloop\@
.Lloop\@:
    subs \register, #4
    bcs .Lloop\@
.endm

.macro repeat count, instruction:vararg
    .rept \count
    \instruction
    .endr
.endm
