/* What is read where nothing answers. GBATEK, "GBA Unpredictable Things". */
#include "core/bus/access.h"
#include "core/cpu/instruction.h"

/* IWRAM keeps the last data on each lane of its bus. So the halfword at `lane`, 0 or 2, has the
 * previous fetch's `opcode`, unless the instruction before this one moved data on it.
 *
 * No load keeps a record for so rare a case. That instruction's address is worked out again, which
 * is possible unless it has overwritten its own base or index. */
static u32 iwram_lane(const Gba *gba, u32 lane, u32 opcode) {
    const u32 *r = gba->hw.cpu.r;
    Instruction before;
    decode_thumb(load16(gba->hw.ram + ram_offset(IWRAM_BASE + (r[PC] - 2) % GBA_IWRAM_SIZE)),
                 &before);
    bool indexed = before.operand == OPERAND_REGISTER;
    bool is_lost =
        before.form == FORM_LOAD && (before.rd == before.rn || (indexed && before.rd == before.rm));
    if ((before.form != FORM_LOAD && before.form != FORM_STORE) || is_lost)
        return opcode;
    u32 base = before.rn == PC ? (r[PC] + 2) & ~3u : r[before.rn];
    u32 address = (base + (indexed ? r[before.rm] : before.immediate)) & (0 - before.size);
    if (bus_area(address) != AREA_IWRAM)
        return opcode;
    u32 moved = ~0u >> (32 - 8 * before.size) << 8 * (address % 4);
    u32 data = load32(gba->hw.ram + ram_offset(address & ~3u));
    return merge_bits(opcode, data >> 8 * lane, bits(moved, 8 * lane, 16));
}

/* The last fetch is still on the bus. In Thumb it drove only half of a 32-bit bus. */
u32 bus_open(const Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    if (gba->hw.bus.dma_was_last)
        return gba->hw.dma.bus_value;
    if (gba->hw.bus.floats)
        return gba->hw.bus.floating_value;
    if (!cpu_is_thumb(cpu))
        return cpu->opcodes[2];
    u32 address = cpu->r[PC] + 4, last = cpu->opcodes[2] & 0xFFFF,
        previous = cpu->opcodes[1] & 0xFFFF;
    unsigned area = bus_area(address);
    if (area != AREA_BIOS && area != AREA_OAM && area != AREA_IWRAM)
        return last << 16 | last;
    if (area == AREA_IWRAM)
        previous = iwram_lane(gba, ~address & 2, previous);
    if (address & 2)
        return last << 16 | previous;
    if (area == AREA_IWRAM)
        return previous << 16 | last;
    return area == AREA_OAM ? load32(bus_memory(gba, bus_route(address))) : gba->hw.bus.bios_latch;
}
