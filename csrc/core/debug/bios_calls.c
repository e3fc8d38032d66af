/* The BIOS's calls: their names, and arguments that they cannot work with. GBATEK, "BIOS
 * Functions". */
#include "core/debug/faults.h"

enum {
    SWI_CPU_SET = 0x0B,
    SWI_CPU_FAST_SET,
    SWI_BG_AFFINE_SET = 0x0E,
    SWI_OBJ_AFFINE_SET,
    SWI_BIT_UNPACK,
    SWI_LZ77,
    SWI_LAST_UNPACKER = 0x18,

    SET_COUNT = 0x1FFFFF,
    SET_FILLS = 1 << 24,
    SET_WORDS = 1 << 26,
    FAST_SET_BLOCK = 8, /* words */
};

/* GBATEK, "BIOS Function Summary". */
static const char BIOS_CALLS[][22] = {
    "SoftReset",
    "RegisterRamReset",
    "Halt",
    "Stop",
    "IntrWait",
    "VBlankIntrWait",
    "Div",
    "DivArm",
    "Sqrt",
    "ArcTan",
    "ArcTan2",
    "CpuSet",
    "CpuFastSet",
    "GetBiosChecksum",
    "BgAffineSet",
    "ObjAffineSet",
    "BitUnPack",
    "LZ77UnCompWram",
    "LZ77UnCompVram",
    "HuffUnComp",
    "RLUnCompWram",
    "RLUnCompVram",
    "Diff8bitUnFilterWram",
    "Diff8bitUnFilterVram",
    "Diff16bitUnFilter",
    "SoundBias",
    "SoundDriverInit",
    "SoundDriverMode",
    "SoundDriverMain",
    "SoundDriverVSync",
    "SoundChannelClear",
    "MidiKey2Freq",
    "SoundWhatever0",
    "SoundWhatever1",
    "SoundWhatever2",
    "SoundWhatever3",
    "SoundWhatever4",
    "MultiBoot",
    "HardReset",
    "CustomHalt",
    "SoundDriverVSyncOff",
    "SoundDriverVSyncOn",
    "SoundGetJumpList",
};

const char *gba_bios_call_name(unsigned number) {
    return number < COUNT_OF(BIOS_CALLS) ? BIOS_CALLS[number] : NULL;
}

/* From SWI_LZ77 on: the type in the data's header, and the size of each store. */
static const struct {
    u8 type, unit;
} UNPACKERS[] = {{1, 1}, {1, 2}, {2, 4}, {3, 1}, {3, 2}, {8, 1}, {8, 2}, {8, 2}};

/* What a call reads at r0 and writes at r1. */
typedef struct {
    unsigned source_unit, unit;
    u32 size; /* in bytes; 0 if it does nothing */
} Copy;

static GbaCause copy_fault(Gba *gba, Copy copy, u32 *address) {
    const u32 *r = gba->hw.cpu.r;
    GbaLocation to = gba_locate(gba, r[1]);
    unsigned area = bus_area(r[1]);
    *address = r[0];
    if (!copy.size)
        return GBA_CAUSE_NONE;
    if (!is_readable(gba, r[0]))
        return GBA_CAUSE_CALL_SOURCE;
    if (r[0] % copy.source_unit)
        return GBA_CAUSE_CALL_MISALIGNED;
    *address = r[1];
    if (area < AREA_EWRAM || area_is_rom(area) || (area >= AREA_SAVE && copy.unit > 1))
        return GBA_CAUSE_CALL_DESTINATION;
    if (r[1] % copy.unit)
        return GBA_CAUSE_CALL_MISALIGNED;
    if (copy.unit == 1 && area_is_video(area))
        return GBA_CAUSE_CALL_BYTES;
    return area < AREA_SAVE && copy.size > to.remaining ? GBA_CAUSE_CALL_OVERRUN : GBA_CAUSE_NONE;
}

static GbaCause call_fault(Gba *gba, unsigned number, u32 *address) {
    const Cpu *cpu = &gba->hw.cpu;
    const u32 *r = cpu->r;
    u32 count = r[2] & SET_COUNT;
    unsigned unit = r[2] & SET_WORDS ? 4 : 2;
    switch (number) {
    case SWI_DIV:
    case SWI_DIV_ARM: return r[number == SWI_DIV] ? GBA_CAUSE_NONE : GBA_CAUSE_DIVIDING_CALL;
    case SWI_CPU_SET: return copy_fault(gba, (Copy){unit, unit, count * unit}, address);
    case SWI_CPU_FAST_SET: {
        GbaCause cause = copy_fault(gba, (Copy){4, 4, count * 4}, address);
        return cause == GBA_CAUSE_NONE && count % FAST_SET_BLOCK ? GBA_CAUSE_CALL_COUNT : cause;
    }
    case SWI_BG_AFFINE_SET: return copy_fault(gba, (Copy){4, 4, r[2] != 0}, address);
    case SWI_OBJ_AFFINE_SET: return copy_fault(gba, (Copy){2, 2, r[2] != 0}, address);
    case SWI_BIT_UNPACK: return copy_fault(gba, (Copy){1, 4, 1}, address);
    case SWI_AGB_PRINT: return GBA_CAUSE_NONE;
    default: break;
    }
    if (number >= SWI_LZ77 && number <= SWI_LAST_UNPACKER) {
        u32 header = debug_peek(gba, r[0], 4);
        Copy copy = {4, UNPACKERS[number - SWI_LZ77].unit, MAX(header >> 8, 1)};
        GbaCause cause = copy_fault(gba, copy, address);
        if (cause == GBA_CAUSE_CALL_SOURCE || r[0] % 4 ||
            bits(header, 4, 4) == UNPACKERS[number - SWI_LZ77].type)
            return cause;
        *address = r[0];
        return GBA_CAUSE_CALL_HEADER;
    }
    if (number == 0 && !cpu_is_thumb(cpu) && cpu->opcodes[0] & 0xFFFF)
        return GBA_CAUSE_CALL_UNSHIFTED;
    return gba_bios_call_name(number) ? GBA_CAUSE_NONE : GBA_CAUSE_NO_SUCH_CALL;
}

void check_bios_call(Gba *gba, unsigned number) {
    if (is_waiting_call(number))
        gba->debugger.checks.frames_waited = 0;
    u32 address = 0;
    GbaCause cause = call_fault(gba, number, &address);
    if (cause != GBA_CAUSE_NONE && gba->hw.cpu.r[PC] >= GBA_BIOS_SIZE)
        fault_raise(gba, cause, address, number);
}
