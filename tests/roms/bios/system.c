// Waiting, resetting and the sound driver, as a program uses them.
#include "guest.h"

static volatile u32 irq_count;

static void count_irq(u32 flags) {
    (void)flags;
    irq_count++;
}

// Horizontal blanks come meanwhile, and `old_flags` are set already.
void wait_for_vblank(u32 discard, u32 old_flags) {
    wait_for_line(10);
    DISPSTAT = VBLANK_IRQ_ON | HBLANK_IRQ_ON;
    enable_irqs(IRQ_VBLANK | IRQ_HBLANK, count_irq);
    IME = 0;
    BIOS_IRQ_FLAGS = old_flags;
    SWI(SWI_INTR_WAIT, discard, IRQ_VBLANK);
    report(VCOUNT);
    report(BIOS_IRQ_FLAGS & ~IRQ_HBLANK);
    report(IME);
    report(irq_count);
}

void stop_until_a_is_pressed(u32 custom) {
    KEYCNT = 0x4001;
    IE = IRQ_KEYPAD | IRQ_VBLANK;
    DISPSTAT = VBLANK_IRQ_ON;
    wait_for_line(0);
    IF = 0xFFFF;
    if (custom)
        SWI(SWI_CUSTOM_HALT, 0, 0, 0x80);
    else
        SWI(SWI_STOP);
    report(KEYINPUT);
}

void sleep_as_games_do(u32 keycnt) {
    KEYCNT = keycnt;
    enable_irqs(IRQ_KEYPAD, NULL);
    SWI(SWI_STOP);
    report(KEYINPUT);
}

static void divide_in_handler(u32 flags) {
    (void)flags;
    irq_count += SWI(SWI_DIV, 21, 7).r0;
}

void call_inside_a_call(void) {
    TMCNT(0) = (TIMER_ON | TIMER_IRQ_ON) << 16 | (u16)-600;
    enable_irqs(IRQ_TIMER(0), divide_in_handler);
    u32 root = SWI(SWI_SQRT, 0x12345678).r0;
    IME = 0;
    report(root);
    report(irq_count);
}

// Where a reset to RAM arrives.
IN_EWRAM ARM void in_ram(void) {
    for (;;) {
    }
}

void reset(u32 hard, u32 to_ram) {
    if (AT8(SRAM) == 1)
        return;
    AT8(SRAM) = 1;
    AT16(PALETTE) = 0x1234;
    AT32(0x03007DFC) = AT32(0x03007E00) = AT32(0x03007FFC) = 0x55555555;
    AT8(0x03007FFA) = to_ram;
    if (hard)
        SWI(SWI_HARD_RESET);
    SWI(SWI_SOFT_RESET);
}

void reset_registers(u32 flags) {
    DISPCNT = SHOW_BG0;
    BGCNT(1) = 0x1234;
    WAITCNT = 0x4014;
    IE = IRQ_KEYPAD;
    TMCNT_H(1) = TIMER_ON;
    DMACNT_H(2) = DMA_WORDS;
    RCNT = 0;
    SOUNDCNT_X = 0x80;
    SOUNDCNT_L = 0x1177;
    SOUNDCNT_H = 0x0306;
    SWI(SWI_REGISTER_RAM_RESET, flags);
    report(DISPCNT);
    report(RCNT & 0xC000);
    report(SOUNDCNT_X | SOUNDCNT_L | (SOUNDCNT_H & 0x0300));
    report(BGCNT(1) | WAITCNT | IE | TMCNT_H(1) | DMACNT_H(2));
}

u32 sound_area[0xFB0 / 4];
volatile u32 player_calls;

void count_player_call(u32 step) {
    player_calls += step;
}

// Runs the driver for ever. The test starts and stops notes in the work area.
void run_sound_driver(u32 mode) {
    SWI(SWI_SOUND_INIT, (u32)sound_area);
    SWI(SWI_SOUND_MODE, mode);
    DISPSTAT = VBLANK_IRQ_ON;
    enable_irqs(IRQ_VBLANK, NULL);
    for (;;) {
        SWI(SWI_VBLANK_INTR_WAIT);
        SWI(SWI_SOUND_VSYNC);
        SWI(SWI_SOUND_MAIN);
    }
}

u32 player[2][0x40 / 4], tracks[2][4 * 0x50 / 4];
u32 jump_list[36];
// A call that the test asks for, by writing its number last.
volatile u32 request[3];

// Runs the driver with two music players of four tracks.
void run_music_players(u32 mode) {
    enum { OPEN = 0x20, START, STOP, CONTINUE, FADE_OUT };
    SWI(SWI_SOUND_INIT, (u32)sound_area);
    SWI(SWI_SOUND_MODE, mode);
    SWI(SWI_SOUND_JUMP_LIST, (u32)jump_list);
    for (int i = 0; i < 2; i++)
        SWI(OPEN, (u32)player[i], (u32)tracks[i], 4);
    DISPSTAT = VBLANK_IRQ_ON;
    enable_irqs(IRQ_VBLANK, NULL);
    for (;;) {
        SWI(SWI_VBLANK_INTR_WAIT);
        SWI(SWI_SOUND_VSYNC);
        switch (request[2]) {
        case START: SWI(START, request[0], request[1]); break;
        case STOP: SWI(STOP, request[0]); break;
        case CONTINUE: SWI(CONTINUE, request[0]); break;
        case FADE_OUT: SWI(FADE_OUT, request[0], request[1]); break;
        }
        request[2] = 0;
        SWI(SWI_SOUND_MAIN);
    }
}

// A program's own code for the tone channels.
u32 tone_channels[4][0x40 / 4];

u32 tone_frequency(u32 number, u32 key, u32 fine) {
    return number << 16 | key << 8 | fine;
}

void stop_tone_channel(u32 number) {
    report(number);
}

// Games call the list's last function to clear their own structures.
void clear_through_the_jump_list(void) {
    SWI(SWI_SOUND_JUMP_LIST, (u32)jump_list);
    memset(tone_channels, 0x11, sizeof tone_channels);
    ((void (*)(void *))jump_list[35])(tone_channels[1]);
}
