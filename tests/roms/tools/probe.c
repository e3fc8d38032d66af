// A program whose every reaction is known, for the tests of recordings and of the tools.
//
// It polls the keys without pause, so that `polls` depends on the very cycle at which they change.
// It plays a tone of 512 Hz. The screen is one colour: red counts frames while B is held, green is
// on while A is, and blue while START is. On being pressed, SELECT crashes, L logs, and R adds one
// to the first byte of SRAM. While UP is held, it sleeps through each frame.
#include "guest.h"

enum { A = 1, B = 2, SELECT = 4, START = 8, UP = 0x40, R = 0x100, L = 0x200, ALL_KEYS = 0x3FF };
enum { GREEN = 31 << 5, BLUE = 31 << 10 };
enum { LOG_INFO = 3, LOG_SEND = 0x100 };

#define LOG_TEXT(n) AT8(0x04FFF600 + (n))
#define LOG_FLAGS AT16(0x04FFF700)
#define LOG_ENABLE AT16(0x04FFF780)

const char save_id[] __attribute__((aligned(4), used)) = "SRAM_V113";

volatile u32 frames, keys, keys_seen, polls, red;

static void log_line(const char *text) {
    LOG_ENABLE = 0xC0DE;
    int n = 0;
    do {
        LOG_TEXT(n) = text[n];
    } while (text[n++]);
    LOG_FLAGS = LOG_SEND | LOG_INFO;
}

static void play_tone(void) {
    SOUNDCNT_X = 0x80;
    SOUNDCNT_L = 0x2277; // channel 2 on both sides, at full volume
    SOUNDCNT_H = 2;
    SOUND2CNT_L = 0xF080;                // loud, half duty
    SOUND2CNT_H = 0x8000 | (2048 - 256); // 131,072 / 256 Hz
}

__attribute__((noinline)) void crash(void) {
    __asm__ volatile(".hword 0xDE00"); // undefined
}

__attribute__((noinline)) void on_frame(void) {
    u32 held = ~KEYINPUT & ALL_KEYS, pressed = held & ~keys;
    keys = held;
    keys_seen |= held;
    frames++;
    if (held & B)
        red = (red + 1) % 32;
    AT16(PALETTE) = red | (held & A ? GREEN : 0) | (held & START ? BLUE : 0);
    if (pressed & SELECT)
        crash();
    if (pressed & L)
        log_line("\033[31mred\a alert");
    if (pressed & R)
        AT8(SRAM)++;
}

int main(void) {
    log_line("ready");
    play_tone();
    DISPCNT = 0;
    DISPSTAT = VBLANK_IRQ_ON;
    enable_irqs(IRQ_VBLANK, NULL);
    for (;;) {
        if (keys & UP)
            SWI(SWI_VBLANK_INTR_WAIT);
        while (!(BIOS_IRQ_FLAGS & IRQ_VBLANK) && !(keys & UP))
            polls += ~KEYINPUT & ALL_KEYS;
        BIOS_IRQ_FLAGS = 0;
        on_frame();
    }
}
