@ A guest test in assembly. Each function is a case that a test can start.
#include "guest.h"

arm_function time_four_nops, .iwram
    ldr r1, =TMCNT(0)
    mov r0, #TIMER_ON << 16
    str r0, [r1]
    .rept 4
    nop
    .endr
    ldrh r0, [r1]
    b report
