// One end of a link cable in each of the serial port's modes, after GBATEK's procedures.
#include "guest.h"

enum {
    SO_HIGH = 0x0008,
    UART = 0x3000,
    UART_SEND_FULL = 0x0010,
    UART_RECEIVE_EMPTY = 0x0020,
    SI_IRQ_ON = 0x0100,
    GENERAL_PURPOSE = 0x8000,
    SO_IS_OUTPUT = 0x0080,
};

static void await_bits(u32 mask, u32 value) {
    while ((SIOCNT & mask) != value)
        continue;
}

// Reports the cycles for which it was busy, SIOMULTI0 meanwhile, SIOMULTI0-3, SIOCNT and IF.
IN_IWRAM ARM void multiplayer(u32 baud, u32 word) {
    RCNT = 0;
    SIOCNT = SIO_MULTIPLAYER | SIO_IRQ_ON | baud;
    SIODATA8 = word;
    if (!(SIOCNT & SIO_SI)) {
        wait_for_line(0);
        SIOCNT |= SIO_START;
    }
    while (!(SIOCNT & SIO_START))
        continue;
    start_stopwatch();
    u32 meanwhile = SIOMULTI(0);
    while (SIOCNT & SIO_START)
        continue;
    report(stop_stopwatch());
    report(meanwhile);
    for (int i = 0; i < 4; i++)
        report(SIOMULTI(i));
    report(SIOCNT);
    report(IF);
}

// A child says that it is busy after each transfer, by leaving the mode for a while, and the parent
// waits until all are ready. Reports the words that the other has sent.
void multiplayer_with_pauses(u32 word, u32 count) {
    RCNT = 0;
    SIOCNT = SIO_MULTIPLAYER | 3;
    u32 is_child = SIOCNT & SIO_SI;
    wait_for_line(0);
    for (u32 i = 0; i < count; i++) {
        SIODATA8 = word + i;
        RCNT = 0;
        if (!is_child) {
            await_bits(SIO_SD, SIO_SD);
            SIOCNT |= SIO_START;
        }
        await_bits(SIO_START, SIO_START);
        await_bits(SIO_START, 0);
        RCNT = is_child ? GENERAL_PURPOSE : 0;
        report(SIOMULTI(!is_child));
        for (volatile int turns = is_child ? 500 : 12; turns; turns--)
            continue;
    }
}

// Exchanges `count` words that count up from `word`, with SO low for "ready". Reports each that
// comes, and the cycles of the last transfer.
IN_IWRAM ARM void normal(u32 control, u32 word, u32 count) {
    u32 cycles = 0;
    RCNT = 0;
    SIOCNT = control | SO_HIGH;
    wait_for_line(0);
    for (u32 i = 0; i < count; i++) {
        SIODATA32 = word + i;
        SIODATA8 = (word + i) & 0xFF;
        if (control & SIO_INTERNAL_CLOCK) {
            while (SIOCNT & SIO_SI)
                continue;
        } else {
            SIOCNT = control;
        }
        SIOCNT = control | SO_HIGH | SIO_START;
        start_stopwatch();
        while (SIOCNT & SIO_START)
            continue;
        cycles = stop_stopwatch();
        report(control & SIO_32_BITS ? SIODATA32 : SIODATA8);
    }
    report(cycles);
}

// Sends `count` bytes from `first` up, and reports the cycles until the last was handed over.
void uart_send(u32 control, u32 first, u32 count) {
    RCNT = 0;
    SIOCNT = UART | control;
    wait_for_line(0);
    start_stopwatch();
    for (u32 i = 0; i < count; i++) {
        await_bits(UART_SEND_FULL, 0);
        SIODATA8 = first + i;
    }
    report(stop_stopwatch());
}

// Reports `count` bytes, after doing nothing for `frames`.
void uart_receive(u32 control, u32 count, u32 frames) {
    RCNT = 0;
    SIOCNT = UART | control;
    while (frames--) {
        wait_for_line(100);
        wait_for_line(101);
    }
    for (u32 i = 0; i < count; i++) {
        await_bits(UART_RECEIVE_EMPTY, 0);
        report(SIODATA8);
    }
}

// Sleeps until SI falls, then pulls its own SO low. With `first`, it does that first.
void pass_on_pulse(u32 first) {
    RCNT = GENERAL_PURPOSE | SI_IRQ_ON | SO_IS_OUTPUT | SO_HIGH;
    enable_irqs(IRQ_SERIAL, NULL);
    if (first) {
        wait_for_line(0);
        RCNT &= ~SO_HIGH;
    }
    SWI(SWI_INTR_WAIT, 0, IRQ_SERIAL);
    report(RCNT & 0xF);
    RCNT &= ~SO_HIGH;
}

volatile u32 heard, exchanges, errors;

static void mix(u32 value) {
    heard = heard * 31 + value + TMCNT_L(1);
    exchanges++;
}

static void on_chat_interrupt(u32 flags) {
    if (flags & IRQ_SERIAL) {
        errors += SIOCNT >> 6 & 1;
        mix(SIOMULTI(0) + 3 * SIOMULTI(1) + 5 * SIOMULTI(2) + 7 * SIOMULTI(3));
        SIODATA8 = heard ^ KEYINPUT;
    }
    if (flags & IRQ_TIMER(0) && (SIOCNT & (SIO_SI | SIO_SD)) == SIO_SD)
        SIOCNT |= SIO_START;
}

// These three go on for ever. All that they send depends on the keys, on all that came before, and
// on the very cycle in which it came.
void chat_multiplayer(void) {
    RCNT = 0;
    SIOCNT = SIO_MULTIPLAYER | SIO_IRQ_ON | 3;
    TMCNT(1) = TIMER_ON << 16;
    TMCNT(0) = (TIMER_ON | TIMER_IRQ_ON) << 16 | (0x10000 - 23456);
    enable_irqs(IRQ_SERIAL | IRQ_TIMER(0), on_chat_interrupt);
    DISPCNT = 0;
    for (;;) {
        SWI(SWI_HALT, 0);
        AT16(0x05000000) = heard;
    }
}

void chat_normal(u32 control) {
    RCNT = 0;
    TMCNT(1) = TIMER_ON << 16;
    for (;;) {
        SIOCNT = SIO_32_BITS | control;
        SIODATA32 = heard ^ KEYINPUT;
        SIOCNT |= SIO_START;
        await_bits(SIO_START, 0);
        mix(SIODATA32);
    }
}

void chat_uart(u32 control) {
    RCNT = 0;
    TMCNT(1) = TIMER_ON << 16;
    SIOCNT = UART | control;
    for (;;) {
        u32 status = SIOCNT;
        if (!(status & UART_SEND_FULL))
            SIODATA8 = heard ^ KEYINPUT;
        if (!(status & UART_RECEIVE_EMPTY))
            mix(SIODATA8);
    }
}
