// Cases that need no single-cycle timing.
#include "guest.h"

u16 buffer[200], counting[8] = {1, 2, 3, 4, 5, 6, 7, 8};
const u16 counting_in_rom[8] = {1, 2, 3, 4, 5, 6, 7, 8};

static void report_buffer(unsigned count) {
    for (unsigned i = 0; i < count; i++)
        report(buffer[i]);
}

// Three halfwords to the middle of five.
void copy(const u16 *from, u32 control) {
    start_dma(3, from, buffer + 2, 3, control);
    report_buffer(5);
}

// Two halfwords a line, for two lines.
void copy_in_two_blanks(u32 control) {
    wait_for_line(10);
    start_dma(0, counting, buffer, 2, DMA_AT_HBLANK | control);
    wait_for_line(12);
    report(DMACNT_H(0) & DMA_ON);
    DMACNT_H(0) = 0;
    report_buffer(4);
}

// Reports the lines on which a channel runs, during two whole frames.
void lines_of_transfers(u32 channel, u32 control) {
    memset(buffer, 0xFF, sizeof buffer);
    start_dma(channel, &VCOUNT, buffer, 1, DMA_FROM_FIXED | control);
    for (int frame = 0; frame < 2; frame++)
        wait_for_line(200);
    report(DMACNT_H(channel) & DMA_ON);
    DMACNT_H(channel) = 0;
    for (unsigned i = 0; buffer[i] != 0xFFFF; i++)
        report(buffer[i]);
}

// Reports the clock as the blanks after line 159 find it. A halted CPU delays neither transfer.
void clock_at_the_blanks(void) {
    start_stopwatch();
    wait_for_line(159);
    start_dma(0, &TMCNT_L(2), buffer, 1, DMA_AT_HBLANK);
    start_dma(1, &TMCNT_L(2), buffer + 1, 1, DMA_AT_VBLANK | DMA_IRQ_ON);
    IE = IRQ_DMA(1);
    SWI(SWI_HALT);
    report_buffer(2);
}

// A horizontal blank falls into a transfer of the clock's values. Reports those, then the other
// channel's one value.
void two_channels(u32 at_blank, u32 at_once) {
    start_stopwatch();
    wait_for_line(10);
    start_dma(at_blank, &TMCNT_L(2), buffer, 1, DMA_AT_HBLANK);
    start_dma(at_once, &TMCNT_L(2), (void *)EWRAM, 300, DMA_FROM_FIXED);
    for (int i = 0; i < 300; i++)
        report(AT16(EWRAM + 2 * i));
    report(buffer[0]);
}

void cascade(u32 low_reload, u32 high_reload, u32 lines) {
    wait_for_line(0);
    TMCNT(2) = (TIMER_ON | TIMER_CASCADE) << 16;
    TMCNT(1) = (TIMER_ON | TIMER_CASCADE | TIMER_BY_1024) << 16 | high_reload;
    TMCNT(0) = TIMER_ON << 16 | low_reload;
    wait_for_line(lines);
    report(TMCNT_L(1));
    report(TMCNT_L(2));
}

void store_byte(u32 dispcnt, u32 address) {
    DISPCNT = dispcnt;
    AT32(address & ~3) = 0x44332211;
    AT8(address) = 0xAB;
    report(AT32(address & ~3));
}

void write_haltcnt(void) {
    HALTCNT = 0;
    POSTFLG = 0;
    report(POSTFLG);
}

// Reports how long timer 2 ran meanwhile.
void stop_until_a_key(u32 keycnt) {
    KEYCNT = keycnt;
    DISPSTAT = VBLANK_IRQ_ON;
    IE = IRQ_KEYPAD | IRQ_VBLANK;
    start_stopwatch();
    SWI(SWI_STOP);
    report(stop_stopwatch());
}

void halt_until_a_key(u32 keycnt) {
    KEYCNT = keycnt;
    IE = IRQ_KEYPAD;
    SWI(SWI_HALT);
    report(KEYINPUT);
}
