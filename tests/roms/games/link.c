// Games looking for a cable or an adapter that is not there.
#include "guest.h"

enum { GENERAL_PURPOSE = 0x8000, JOY_BUS = 0xC000, BAUD_115200 = 3 };

// Gives up after a frame.
IN_IWRAM ARM void transfer(u32 control) {
    RCNT = 0;
    SIOCNT = control;
    report(SIOCNT & SIO_SI);
    TMCNT(0) = (TIMER_ON | TIMER_BY_64) << 16;
    start_stopwatch();
    SIOCNT = control | SIO_START;
    while (SIOCNT & SIO_START && TMCNT_L(0) < FRAME_CYCLES / 64) {
    }
    report(stop_stopwatch());
    report(SIOCNT & SIO_START);
    report(IF & IRQ_SERIAL);
}

void read_rcnt(void) {
    report(RCNT & 0xFFF0);
    RCNT = GENERAL_PURPOSE | 0xF5; // four outputs
    report(RCNT);
}

static volatile u32 serial_irqs, answers = ~0u;

static void on_serial(u32 flags) {
    serial_irqs += flags == IRQ_SERIAL;
    answers &= SIODATA32;
    SIODATA32 = 0x494E;
}

static void wait_ticks(u32 ticks) {
    TMCNT(3) = 0;
    TMCNT_H(3) = TIMER_ON | TIMER_BY_1024;
    while (TMCNT_L(3) < ticks) {
    }
}

// FireRed's and Emerald's search for the wireless adapter.
void probe_wireless(u32 tries) {
    RCNT = GENERAL_PURPOSE;
    RCNT = GENERAL_PURPOSE | 0xA0; // a reset pulse on SD
    RCNT = GENERAL_PURPOSE | 0xA2;
    wait_ticks(18);
    RCNT = GENERAL_PURPOSE | 0xA0;

    // The first transfer is started on the external clock, and then changed to the internal one.
    RCNT = 0;
    SIOCNT = SIO_32_BITS;
    SIOCNT |= SIO_IRQ_ON | SIO_START;
    IF = IRQ_SERIAL;
    SIOCNT |= SIO_INTERNAL_CLOCK;
    enable_irqs(IRQ_SERIAL, on_serial);
    AT8(&SIOCNT) |= SIO_START;
    wait_ticks(32);
    for (u32 i = 1; i < tries; i++) {
        SIOCNT |= SIO_START;
        wait_ticks(32);
    }
    report(serial_irqs);
    report(answers);
    report(SIOCNT & SIO_START);
}

// The cable club: a console leads only if SD is high and SI low. Otherwise it waits to be called.
void open_cable_link(void) {
    RCNT = 0;
    SIOCNT = SIO_MULTIPLAYER;
    SIOCNT |= BAUD_115200 | SIO_IRQ_ON;
    enable_irqs(IRQ_SERIAL, on_serial);
    SIODATA8 = 0;
    for (int frame = 0; frame < 12; frame++)
        wait_for_line(160);
    report(AT32(&SIOCNT) & (SIO_SD | SIO_SI));
    report(serial_irqs);
}

// The copyright screen listens for a GameCube.
void listen_for_gamecube(void) {
    RCNT = GENERAL_PURPOSE;
    RCNT = JOY_BUS;
    JOYCNT = 0x47;
    JOYSTAT = 0;
    IF = IRQ_SERIAL;
    enable_irqs(IRQ_SERIAL, on_serial);
    for (int frame = 0; frame < 12; frame++)
        wait_for_line(160);
    report(JOYCNT);
    report(serial_irqs);
}
