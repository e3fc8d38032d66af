// Stray and unusual accesses that games make, by accident or to detect an emulator.
#include "guest.h"

void read_word(u32 address) {
    report(AT32(address));
}

void write_then_read(u32 dispcnt, u32 write_at, u32 read_at) {
    DISPCNT = dispcnt;
    AT32(write_at) = 0x12345678;
    report(AT32(read_at));
}

void write_then_read_byte(u32 address) {
    AT8(address) = 0x5A;
    report(AT8(address));
}

// Gives the halfword read, then the opcode that was on the bus.
void read_back_register(u32 address, u32 value) {
    u32 read, opcode;
    AT16(address) = value;
    __asm__ volatile("ldrh %0, [%2]; mov %1, pc; sub %1, #2; ldrh %1, [%1]"
                     : "=&l"(read), "=&l"(opcode)
                     : "l"(address)
                     : "cc");
    report(read);
    report(opcode);
}

// Thumb code for "return N".
#define RETURNS(n) (0x47702000 | (n))

static u32 call_at(u32 address) {
    return ((u32(*)(void))(address + 1))();
}

// Replaces code that has run, in each way that a game loads an overlay.
void reload_code(u32 address, u32 mirror) {
    static const u32 by_dma = RETURNS(3), by_bios = RETURNS(4);
    AT32(address) = RETURNS(1);
    report(call_at(address));
    AT16(mirror) = (u16)RETURNS(2);
    report(call_at(address));
    start_dma(3, &by_dma, &AT32(address), 1, DMA_WORDS);
    report(call_at(address));
    SWI(SWI_CPU_SET, (u32)&by_bios, address, 2);
    report(call_at(mirror));
}

// The main loop of a game that never halts.
static volatile u32 frame_started;

static void start_frame(u32 flags) {
    frame_started = flags;
}

void spin_for_frames(u32 frames) {
    WAITCNT = 0x4014;
    DISPSTAT = VBLANK_IRQ_ON;
    enable_irqs(IRQ_VBLANK, start_frame);
    for (u32 frame = 0; frame <= frames; frame++) {
        frame_started = 0;
        while (!frame_started) {
        }
        if (frame == 0)
            start_stopwatch();
    }
    report(stop_stopwatch());
    report(WAITCNT);
}
