@ The sound calls. The driver itself is in sound_driver.c and sound_mixer.c.

#include "bios.inc"

    .equ DRIVER_READY, 0x68736D53   @ as in sound_driver.h
    .equ BIAS_LEVEL, 0x3FE

@ Moves the bias a step at a time, which avoids a click, to 0x200 or, if r0 is zero, to 0.
function sound_bias
    mov r12, #IO
    cmp r0, #0
    movne r0, #0x200
    ldr r3, =BIAS_LEVEL
    spend 9
1:  ldrh r2, [r12, #SOUNDBIAS]
    and r1, r2, r3
    cmp r1, r0
    bxeq lr
    addlo r2, #2
    subhi r2, #2
    strh r2, [r12, #SOUNDBIAS]
    spend_looping 8 * 4, r1
    b 1b

@ Ends just after line 159 begins. The hardware polls too, so its end is known only to a few cycles.
function sound_driver_init
    bl driver_init
    spend 5
    b swi_return

@ Goes on to the C function `body` with the work area in r0 and the call's argument in r1, if the
@ area's first word is DRIVER_READY or at most `busy` above it. Otherwise the call costs `idle`.
.macro driver_call name, body, idle, busy=0
function \name
    mov r1, r0
    mov r12, #IO
    ldr r0, [r12, #SOUND_AREA]
    ldr r2, [r0]
    ldr r3, =DRIVER_READY
    sub r2, r3
    cmp r2, #\busy
    bls \body
    spend \idle - 17
    bx lr
.endm

    driver_call sound_driver_main, driver_main, 17
    driver_call sound_driver_mode, driver_set_mode, 32
    driver_call sound_channel_clear, driver_clear_channels, 34
    driver_call sound_driver_vsync, driver_vsync, 19, busy=1
    driver_call sound_driver_vsync_off, driver_stop_dma, 33, busy=1

    .equ FIFO_DMA, 0xB600           @ as in sound_driver.c

function sound_driver_vsync_on
    mov r12, #IO
    mov r0, #FIFO_DMA
    strh r0, [r12, #DMA1CNT_H]
    strh r0, [r12, #DMA2CNT_H]
    spend 3
    bx lr

@ Copies the addresses of the music player's 36 functions to r0.
function sound_get_jump_list
    ldr r12, =player_functions
    mov r1, #36
1:  ldr r3, [r12], #4
    str r3, [r0], #4
    spend 24
    subs r1, #1
    bne 1b
    spend 1
    bx lr

    .equ HIGHEST_KEY, 178

@ r0: a wave, r1: a MIDI key, r2: 256ths of a semitone. Gives the wave's frequency field divided by
@ 2^((180 - key) / 12), interpolating in a straight line between semitones. C can call it.
function midi_key_to_freq
    push {r4}
    cmp r1, #HIGHEST_KEY
    movhi r1, #HIGHEST_KEY
    movhi r2, #255
    mov r3, #171                    @ 2048 / 12, rounded up
    mul r3, r1, r3
    lsr r3, #11                     @ the octave
    sub r1, r1, r3, lsl #3
    sub r1, r1, r3, lsl #2
    adr r12, semitones
    add r12, r12, r1, lsl #2
    ldmia r12, {r4, r12}
    rsb r3, #14
    cmp r1, #11                     @ the next semitone is then an octave up
    lsr r4, r3
    subeq r3, #1
    rsb r12, r4, r12, lsr r3
    lsl r2, #24
    umull r3, r1, r12, r2
    add r4, r1
    ldr r1, [r0, #4]
    umull r3, r0, r1, r4
    spend 49
    pop {r4}
    bx lr

@ 2^(31 + n / 12) for an octave, and the first again.
semitones:
    .word 0x80000000, 0x879C7C97, 0x8FACD61E, 0x9837F052, 0xA14517CC, 0xAADC0848, 0xB504F334
    .word 0xBFC886BB, 0xCB2FF52A, 0xD744FCCB, 0xE411F03A, 0xF1A1BF39, 0x80000000
