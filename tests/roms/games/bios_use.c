// What games assume about the BIOS and the state that it leaves.
#include "guest.h"

ARM static u32 stack_of(u32 mode) {
    register u32 value __asm__("r0") = mode;
    __asm__ volatile("mrs r1, cpsr; msr cpsr_c, %0; mov %0, sp; msr cpsr_c, r1"
                     : "+r"(value)
                     :
                     : "r1");
    return value;
}

void boot_state(void) {
    report(DISPCNT);
    report(SOUNDBIAS);
    report(RCNT & 0xC000);
    report(POSTFLG);
    report(stack_of(0x12));
    report(stack_of(0x13));
}

// Shows a bitmap without ever setting the matrix.
void bitmap_at_boot(void) {
    AT16(VRAM + 2 * (240 * 100 + 200)) = 0x7FFF;
    DISPCNT = 3 | SHOW_BG2;
    wait_for_line(0);
    wait_for_line(160);
}

static void read_null_pointer(u32 flags) {
    (void)flags;
    report(AT32(0));
    IE = 0;
}

void null_pointers(void) {
    report(AT32(0));
    SWI(SWI_SQRT, 4);
    report(AT32(0));
    report(AT16(0x102));
    report(AT8(0x3FFD));
    DISPSTAT = VBLANK_IRQ_ON;
    enable_irqs(IRQ_VBLANK, read_null_pointer);
    while (IE) {
    }
    report(AT32(0));
}

// One scene's worth of the calls that FireRed links.
void load_a_scene(void) {
    static const u8 packed[]
        __attribute__((aligned(4))) = {0x10, 8, 0, 0, 0x20, 0x12, 0x34, 0x30, 1};
    static const s16 sprite[] = {0x100, 0x200, 0x4000};
    static const s32 background[] = {0x1000, 0x2000, 8 | 4 << 16, 0x100 | 0x100 << 16, 0};
    static u32 buffer[8], copy[8];

    SWI(SWI_REGISTER_RAM_RESET, 0x1C);
    SWI(SWI_LZ77_WRAM, (u32)packed, (u32)buffer);
    SWI(SWI_LZ77_VRAM, (u32)packed, VRAM);
    SWI(SWI_CPU_FAST_SET, (u32)buffer, (u32)copy, 8);
    SWI(SWI_CPU_SET, (u32)copy, PALETTE, 4);
    SWI(SWI_OBJ_AFFINE_SET, (u32)sprite, OAM + 6, 1, 8);
    SWI(SWI_BG_AFFINE_SET, (u32)background, (u32)&BG2PA, 1);
    DISPSTAT = VBLANK_IRQ_ON;
    enable_irqs(IRQ_VBLANK, NULL);
    SWI(SWI_VBLANK_INTR_WAIT);
    report(VCOUNT);
    report(SWI(SWI_DIV, 1000, 7).r0);
    report(SWI(SWI_SQRT, 1000).r0);
    report(SWI(SWI_ARC_TAN2, 0, 50).r0);
}

static volatile u32 lines, interrupted_mode;

ARM static void count_line(u32 flags) {
    (void)flags;
    u32 spsr;
    __asm__ volatile("mrs %0, spsr" : "=r"(spsr));
    if (++lines == 10)
        interrupted_mode = spsr & 0xFF;
}

// A per-line effect goes on while 64 KiB are cleared, unless the caller has masked interrupts.
ARM void effect_during_a_long_call(u32 cpsr) {
    static const u32 zero;
    DISPSTAT = HBLANK_IRQ_ON;
    __asm__ volatile("msr cpsr_c, %0" : : "r"(cpsr));
    wait_for_line(0);
    enable_irqs(IRQ_HBLANK, count_line);
    ARM_SWI(SWI_CPU_SET, (u32)&zero, EWRAM, SET_WORDS | SET_FILL | 0x4000);
    IME = 0;
    report(VCOUNT);
    report(lines);
    report(interrupted_mode);
}

// The Supervisor stack after a call: SPSR, r11, r12 and the return address.
ARM void supervisor_stack(void) {
    u32 after_the_call;
    __asm__ volatile("mov r11, #11; mov r12, #12; msr cpsr_f, #0; swi 0x80000; sub %0, pc, #8"
                     : "=r"(after_the_call)
                     :
                     : "r0", "r1", "r3", "r11", "r12", "cc");
    for (int i = 0; i < 4; i++)
        report(AT32(0x03007FD0 + 4 * i));
    report(after_the_call);
}

// For games that are paced by their own work.
IN_IWRAM ARM void time_divisions(u32 count) {
    start_stopwatch();
    while (count--)
        ARM_SWI(SWI_DIV, 0x12345678, 0xFF);
    report(stop_stopwatch());
}

void time_unpacking(u32 source) {
    start_stopwatch();
    SWI(SWI_LZ77_WRAM, source, EWRAM);
    report(stop_stopwatch());
}

void halt_without_ime(void) {
    DISPSTAT = VBLANK_IRQ_ON | HBLANK_IRQ_ON;
    IE = IRQ_VBLANK;
    Registers after = SWI(SWI_HALT, 10, 11, 12, 13);
    report(VCOUNT);
    report(after.r0 << 24 | after.r1 << 16 | after.r2 << 8 | after.r3);
    report(IF & IRQ_VBLANK);

    IF = IRQ_VBLANK;
    enable_irqs(IRQ_VBLANK, NULL);
    IME = 0;
    SWI(SWI_VBLANK_INTR_WAIT);
    report(IME);
    report(BIOS_IRQ_FLAGS);
}

void reset_everything(void) {
    DISPCNT = 3 | SHOW_BG2;
    SOUNDBIAS = 0x4200;
    AT32(0x03007DFC) = AT32(0x03007E00) = 1;
    SWI(SWI_REGISTER_RAM_RESET, 0xFE); // EWRAM holds the results
    report(DISPCNT);
    report(SOUNDBIAS & 0x3FF);
    report(AT32(0x03007DFC));
    report(AT32(0x03007E00));
}

void registers_after_cpu_set(u32 source, u32 mode) {
    AT32(EWRAM + 0x100) = 0x11111111;
    AT32(EWRAM) = 0x22222222;
    Registers after = SWI(SWI_CPU_SET, source, EWRAM + 0x100, mode);
    report(after.r0);
    report(after.r1);
    report(after.r3);
    report(AT32(EWRAM + 0x100));
}

void fast_set_of_three_words(void) {
    static const u32 one = 1;
    SWI(SWI_CPU_FAST_SET, (u32)&one, EWRAM, SET_FILL | 3);
    report(AT32(EWRAM + 28));
    report(AT32(EWRAM + 32));
}

void divide(int number, int divisor) {
    Registers after = SWI(SWI_DIV, number, divisor);
    report(after.r0);
    report(after.r1);
    report(after.r3);
}

void angle(int x, int y) {
    Registers after = SWI(SWI_ARC_TAN2, x, y);
    report(after.r0);
    report(after.r3);
}

// The header says four bytes, but the last block makes them twelve.
void unpack_too_much(u32 to_vram) {
    static const u8 packed[]
        __attribute__((aligned(4))) = {0x10, 4, 0, 0, 0x20, 0x12, 0x34, 0x70, 1};
    u32 to = to_vram ? OBJ_VRAM : EWRAM; // sprite memory ignores byte stores
    if (to_vram)
        SWI(SWI_LZ77_VRAM, (u32)packed, to);
    else
        SWI(SWI_LZ77_WRAM, (u32)packed, to);
    for (int i = 0; i < 4; i++)
        report(AT32(to + 4 * i));
}

void sound_calls(void) {
    static const u32 wave[] = {0, 13379 << 10};
    static u32 list[37];
    report(SWI(SWI_MIDI_KEY_TO_FREQ, (u32)wave, 72, 0).r0);
    SWI(SWI_SOUND_BIAS, 0);
    report(SOUNDBIAS);
    SWI(SWI_SOUND_BIAS, 1);
    report(SOUNDBIAS);
    SWI(SWI_SOUND_JUMP_LIST, (u32)list);
    u32 pointers = 0;
    for (u32 i = 0; i < COUNT_OF(list); i++)
        pointers += list[i] && list[i] < 0x4000;
    report(pointers);
}
