// Takes bytes from the ROM to memory in many ways. With an argument, it uses half-written values.
// clang-format off
#include "guest.h"

#define ALIGNED __attribute__((aligned(4)))
#define FUNCTION __attribute__((noinline))

const u8 art[16] ALIGNED = {0x21, 0x43, 0x65, 0x87, 0xA9, 0xCB, 0xED, 0x1F, 9, 10, 11, 12, 13, 14, 15, 16};
// Four literals, and a match that repeats them three times.
const u8 lz77[12] ALIGNED = {0x10, 16, 0, 0, 0x08, 1, 2, 3, 4, 0x90, 3};
const u8 runs[8] ALIGNED = {0x30, 8, 0, 0, 0x85, 7};
// Two symbols of 4 bits, which take turns.
const u8 huffman[12] ALIGNED = {0x24, 4, 0, 0, 1, 0xC0, 5, 9, 0, 0, 0x55, 0x55};
const u8 differences[8] ALIGNED = {0x81, 4, 0, 0, 5, 1, 1, 1};
const u16 colours[2] ALIGNED = {0x001F, 0x03E0};
const u16 entry[1] = {0x0001};

u8 buffer[16] ALIGNED, packed[12] ALIGNED, unpacked[16] ALIGNED, summed[4] ALIGNED;
volatile u32 swapped, nibbles, sum, keys, misaligned, here, there, sink;
volatile u8 churn[4096];
u32 fresh[4] EWRAM_BUFFER;

static void *opaque(const volatile void *pointer) {
    __asm__ volatile("" : "+r"(pointer));
    return (void *)pointer;
}

FUNCTION void copy(volatile u8 *to, const volatile u8 *from, int size) {
    while (size--)
        *to++ = *from++;
}

FUNCTION void compute(const u8 *bytes) {
    sum = bytes[0] * bytes[1] + 7; // sum
}

__attribute__((optimize("O2"))) FUNCTION int length(const char *at, const char *end) {
    const char *start = at;
    while (*at && at < end)
        at++;
    return at - start;
}

FUNCTION void use_parts(int bug) {
    volatile u32 *word = opaque(fresh);
    *word = (*word & ~0xF0u) | 0x50;
    if ((*word >> 4 & 15) == 5)
        sink = *word * 3;
    *(volatile u8 *)(word + 1) = 'a';
    sink = (u32)length(opaque(word + 1), (char *)opaque(word + 1) + 1);
    if (bug == 1 && *word & 0x100) // bit
        sink = 1;
    if (bug == 2)
        start_dma(3, fresh + 2, (void *)0x04000010, 1, 0);
}

int main(int bug) {
    const u8 *bytes = opaque(art);
    copy(buffer, bytes, 16);
    start_dma(3, buffer, (void *)(VRAM + 32), 4, DMA_WORDS);
    SWI(SWI_LZ77_VRAM, (u32)lz77, VRAM + 0x100);
    SWI(0x15, (u32)runs, VRAM + 0x200);
    SWI(0x13, (u32)huffman, VRAM + 0x300);
    SWI(0x16, (u32)differences, (u32)summed);
    copy(packed, lz77, 12);
    SWI(SWI_LZ77_WRAM, (u32)packed, (u32)unpacked);
    SWI(SWI_CPU_SET, (u32)colours, PALETTE + 2, 2);
    AT16(VRAM + 0xF800) = *(u16 *)opaque(entry);
    AT8(VRAM + 0x401) = bytes[3];
    AT8(OAM + 1) = bytes[3];

    u32 word = *(u32 *)opaque(art);
    swapped = word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
    nibbles = word >> 12 & 15;
    u32 rotated;
    __asm__ volatile("ldr %0, [%1]" : "=l"(rotated) : "l"(bytes + 1));
    misaligned = rotated;
    keys = KEYINPUT;
    compute(bytes);
    use_parts(bug);
    BGCNT(0) = 31 << 8;
    DISPCNT = SHOW_BG0;
    for (here = word;;) {
        there = here;
        here = 0;
        here = there;
        for (int i = 0; i < 4096; i++)
            churn[i] = bytes[0];
    }
}
