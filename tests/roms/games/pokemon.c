// The frame of a third-generation Pokémon game: its start-up, nested interrupts, sound and reset.
#include "guest.h"

enum { MODE_IRQ_MASKED = 0x92, MODE_SYSTEM = 0x1F };
enum { SAMPLES_PER_FRAME = 224, FRAMES_IN_BUFFER = 7, BUFFER_SIZE = 1584, SOUND_LINE = 150 };
enum { FIFO_DMA = DMA_ON | DMA_SPECIAL | DMA_WORDS | DMA_REPEAT };
enum { A_B_SELECT_START = 0x0F };

static void (*on_vblank)(void), (*on_vcount)(void), (*on_hblank)(void);
static volatile u32 frames;

// Handlers run in System mode, where a more urgent interrupt can break in.
ARM static void run_nested(void (*handler)(void)) {
    register void (*function)(void) __asm__("r0") = handler;
    __asm__ volatile("mrs r1, spsr; push {r1, lr}; msr cpsr_fc, %1; push {r1, lr};"
                     "mov lr, pc; bx %0;"
                     "pop {r1, lr}; msr cpsr_fc, %2; pop {r1, lr}; msr spsr_fc, r1"
                     : "+r"(function)
                     : "i"(MODE_SYSTEM), "i"(MODE_IRQ_MASKED)
                     : "r1", "r2", "r3", "r12", "lr", "cc", "memory");
}

IN_IWRAM ARM static void dispatch(void) {
    u32 both = AT32(&IE); // IE and IF in one read
    u32 pending = both & both >> 16;
    u32 flag = pending & IRQ_VCOUNT ?: pending & IRQ_HBLANK ?: IRQ_VBLANK;
    IME = flag != IRQ_VCOUNT;
    IF = flag;
    IE = both & ~flag & (IRQ_VCOUNT | IRQ_HBLANK);
    run_nested(flag == IRQ_VCOUNT ? on_vcount : flag == IRQ_HBLANK ? on_hblank : on_vblank);
    IE = both;
    IME = 1;
}

static void count_frame(void) {
    frames++;
}

static void wait_for_vblank(void) {
    for (u32 before = frames; frames == before;) {
    }
}

static void start_irqs(u32 more) {
    WAITCNT = 0x4014;
    IRQ_HANDLER = dispatch;
    IME = 1;
    IE = IRQ_VBLANK | more;
    DISPSTAT = SOUND_LINE << 8 | VBLANK_IRQ_ON | VCOUNT_IRQ_ON | HBLANK_IRQ_ON;
}

// The first thing that the games do, with a return address on the stack that it spares.
void start_up(void) {
    __asm__ volatile("ldr r0, =0x03007E40; mov sp, r0; movs r0, #0xFF; swi 1" ::: "r0", "r1", "r3");
    AT16(PALETTE) = 0x7FFF;
    report(DISPCNT);
    report(IE | IME | DISPSTAT >> 3);
    finish();
}

static volatile u32 hblanks;

static void count_hblank(void) {
    hblanks++;
}

static void busy_vblank(void) {
    u32 before = hblanks;
    wait_for_line(200);
    report(hblanks - before);
    frames++;
}

void nested_interrupts(void) {
    on_vblank = busy_vblank;
    on_hblank = count_hblank;
    start_irqs(IRQ_HBLANK);
    wait_for_vblank();
    wait_for_vblank();
    IME = 0;
}

// The trainer's number, and the first random seed, is a timer read when the player confirms.
void draw_trainer_id(void) {
    on_vblank = count_frame;
    start_irqs(0);
    TMCNT_H(1) = TIMER_ON;
    while (KEYINPUT & 1)
        wait_for_vblank();
    report(TMCNT_L(1));
}

// A wave in the picture: one scroll value a line, sent from a table that the vertical blank
// restarts.
static u16 scrolls[161];

static void restart_wave(void) {
    DMACNT_H(0) &= ~(DMA_SPECIAL | DMA_REPEAT);
    DMACNT_H(0) &= ~DMA_ON;
    start_dma(0, scrolls + 1, &BGHOFS(0), 1, DMA_AT_HBLANK | DMA_REPEAT | DMA_TO_RELOAD);
    BGHOFS(0) = scrolls[0];
    frames++;
}

void scanline_effect(void) {
    for (int row = 0; row < 8; row++)
        AT32(VRAM + 4 * row) = 1; // a stripe every eight pixels
    for (int line = 0; line < 160; line++)
        scrolls[line] = -(line % 7);
    AT16(PALETTE + 2) = 0x7FFF;
    BGCNT(0) = 31 << 8;
    DISPCNT = SHOW_BG0;
    on_vblank = restart_wave;
    start_irqs(0);
    while (frames < 3) {
    }
}

// ---- Sound ----

// What follows the part of the buffer that is in use is loud, so that playing it would show.
static s8 buffer[BUFFER_SIZE] __attribute__((aligned(4)));
static u32 frames_to_restart;

// A running channel is first rewritten as an immediate transfer, and then switched off.
static void stop_sound_dma(void) {
    if (DMACNT(1) & DMA_REPEAT << 16)
        DMACNT(1) = (DMA_ON | DMA_WORDS | DMA_TO_FIXED) << 16 | 4;
    DMACNT_H(1) = DMA_WORDS;
}

static void restart_buffer(void) {
    if (frames_to_restart-- > 1)
        return;
    frames_to_restart = FRAMES_IN_BUFFER;
    stop_sound_dma();
    DMACNT_H(1) = FIFO_DMA;
}

static void start_sound(void) {
    // A triangle with a period of 32 samples, which the ring holds a whole number of times.
    for (int i = 0; i < BUFFER_SIZE; i++)
        buffer[i] = i >= SAMPLES_PER_FRAME * FRAMES_IN_BUFFER
                        ? 127
                        : 2 * (i & 16 ? 32 - i % 32 : i % 32) - 16;
    stop_sound_dma();
    SOUNDCNT_X = 0x8F;
    SOUNDCNT_H = 0xA90E;
    AT8(0x04000089) = (AT8(0x04000089) & 0x3F) | 0x40;
    DMASAD(1) = (u32)buffer;
    DMADAD(1) = (u32)&FIFO_A;
    TMCNT_H(0) = 0;
    TMCNT_L(0) = -(FRAME_CYCLES / SAMPLES_PER_FRAME);
    DMACNT_H(1) = FIFO_DMA;
    wait_for_line(159);
    TMCNT_H(0) = TIMER_ON;
    on_vcount = restart_buffer;
    on_vblank = count_frame;
    start_irqs(IRQ_VCOUNT);
}

// Plays until the four keys are held, then resets as the games do.
void play_music(void) {
    start_sound();
    while (KEYINPUT & A_B_SELECT_START)
        wait_for_vblank();
    IME = 0;
    stop_sound_dma();
    __asm__ volatile("ldr r0, =0x03007F00; mov sp, r0; movs r0, #0xFF; swi 1; swi 0" ::: "r0");
}

// Reports the samples counted at each vertical blank.
void count_samples(u32 count) {
    TMCNT_H(1) = TIMER_ON | TIMER_CASCADE;
    start_sound();
    while (count--) {
        wait_for_vblank();
        report(TMCNT_L(1));
    }
}

// The tone channels are driven by bytes: silenced at start-up, then given a note.
void play_tone(void) {
    SOUNDCNT_X = 0x8F;
    SOUNDCNT_H = 0xA90E;
    SOUNDCNT_L = 0;
    AT8(0x04000063) = 0x08;
    AT8(0x04000065) = 0x80;
    AT8(0x04000080) = 0x77;
    wait_for_line(0);

    AT8(0x04000060) = 0x08;
    AT8(0x04000062) = 0x80;
    AT8(0x04000064) = 1750 & 0xFF; // 131072 / (2048 - 1750) = 440 Hz
    AT8(0x04000065) = 1750 >> 8;
    AT8(0x04000081) |= 0x11;
    AT8(0x04000063) = 0xF8;
    AT8(0x04000065) = 0x80 | 1750 >> 8;
    report(SOUNDCNT_L);
    report(SOUNDCNT_X);
}
