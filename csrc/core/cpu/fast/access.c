/* The loads and stores that no handler has room for: rare forms, odd addresses and marked RAM. */
#include "core/cpu/fast/aside.h"
#include "core/cpu/fast/ops.h"

/* RAM that is mirrored, or read-watched elsewhere; NULL for anything else. */
static const u8 *slow_read_span(Gba *gba, u32 address, u32 bytes) {
    if (!area_is_ram(address >> 24) || address % 4)
        return NULL;
    u32 offset = ram_offset(address);
    if ((address ^ (address + bytes - 1)) >> 24 || ram_offset(address + bytes - 1) < offset)
        return NULL;
    for (u32 word = offset / 4; word < (offset + bytes) / 4; word++)
        if (gba->ram_marks[word] & MARK_READ)
            return NULL;
    return gba->hw.ram + offset;
}

/* A watch that only records needs no exact stepper, just the pc and the time that it would give.
 * Returns r[PC] as it was. */
static u32 pose_for_watches(const Runner *run, u32 address, unsigned size) {
    Hardware *hw = &run->gba->hw;
    u32 page = hw->cpu.r[PC];
    hw->now = access_ends(run, address, size);
    hw->cpu.r[PC] = runner_address(run);
    return page;
}

static bool load_marked_ram(const Runner *run, u32 address, unsigned size, u32 *value) {
    Gba *gba = run->gba;
    if (gba->debugger.stopping_accesses)
        return false;
    *value = load_sized(gba->hw.ram + ram_offset(address), size);
    gba->fast_run.probe.branch = NULL; /* every turn of a busy-wait counts */
    u32 page = pose_for_watches(run, address, size);
    debug_on_read(gba, address, size, *value, MASTER_CPU);
    gba->hw.cpu.r[PC] = page;
    return true;
}

static bool store_marked_ram(const Runner *run, u32 address, u32 value, unsigned size) {
    Gba *gba = run->gba;
    u32 offset = ram_offset(address), marks = gba->ram_marks[offset / 4];
    value = size == 4 ? value : bits(value, 0, 8 * size);
    if (marks & MARK_CODE && load_sized(gba->hw.ram + offset, size) != value)
        return false;
    if (!(marks & MARK_WRITE)) {
        store_sized(gba->hw.ram + offset, value, size);
        return true;
    }
    if (gba->debugger.stopping_accesses)
        return false;
    u32 page = pose_for_watches(run, address, size);
    debug_before_write(gba, address, size);
    store_sized(gba->hw.ram + offset, value, size);
    debug_on_write(gba, address, size, value, MASTER_CPU);
    gba->hw.cpu.r[PC] = page;
    return true;
}

static bool slow_store_multiple(const Runner *run, u32 address, unsigned count) {
    Gba *gba = run->gba;
    unsigned area = address >> 24;
    if (!area_is_video(area) || (address + 4 * count - 1) >> 24 != area ||
        bits(gba->debugger.write_regions, area, 1))
        return false;
    Time now = runner_now(run), cycles = gba->bus.cycles[true][false][area];
    for (u32 list = run->op->list; list; list &= list - 1, address += 4)
        video_store(gba, now += cycles, address, gba->hw.cpu.r[lowest_bit(list)], 4);
    return true;
}

ALWAYS_INLINE Outcome finish(Runner *run, Outcome outcome) {
    if (outcome != NEXT)
        return finish_aside(run, outcome);
    run->op++;
    return GO_CAREFULLY;
}

/* Before the transfer changes any register. */
ALWAYS_INLINE void write_back_by_form(const Runner *run, AddressForm form) {
    if (form == AT_ANY)
        write_back(run, addressing(run, AT_ANY));
    else if (form >= AT_BEFORE)
        write_back(run, addressing(run, AT_AFTER));
}

ALWAYS_INLINE Outcome load(Runner *run, u32 address, Transfer transfer, unsigned size) {
    u32 aligned = address & (0 - size), value;
    if (!load_elsewhere(run, aligned, size, &value) &&
        !(area_is_ram(address >> 24) && load_marked_ram(run, aligned, size, &value)))
        return LEAVE;
    write_back_by_form(run, transfer.form);
    value = loaded_value(value, address, size, transfer.is_signed);
    Outcome outcome = runner_spend(run, run->timing->loads[size == 4][address >> 24]);
    if (op_jumps(run->op))
        return finish_aside(run, jump_after_load(run, outcome, value));
    registers(run)[run->op->rd] = value;
    return finish(run, outcome);
}

Outcome load_aside(Runner *run, u32 address) {
    Transfer transfer = transfer_of(run->op->plain);
    return transfer.size == 2   ? load(run, address, transfer, 2)
           : transfer.size == 4 ? load(run, address, transfer, 4)
                                : load(run, address, transfer, 1);
}

ALWAYS_INLINE Outcome store(Runner *run, u32 address, Transfer transfer, unsigned size) {
    u32 aligned = address & (0 - size), value = registers(run)[run->op->rd];
    if (!store_elsewhere(run, aligned, value, size) &&
        !(area_is_ram(address >> 24) && store_marked_ram(run, aligned, value, size)))
        return LEAVE;
    write_back_by_form(run, transfer.form);
    return finish(run, runner_spend(run, run->timing->stores[size == 4][address >> 24]));
}

Outcome store_aside(Runner *run, u32 address) {
    Transfer transfer = transfer_of(run->op->plain);
    return transfer.size == 2   ? store(run, address, transfer, 2)
           : transfer.size == 4 ? store(run, address, transfer, 4)
                                : store(run, address, transfer, 1);
}

/* Interrupt handlers swap with IME. Any other place is left to the exact stepper. */
Outcome swap_aside(Runner *run) {
    Gba *gba = run->gba;
    u32 *r = registers(run), enabled = IO(gba, IME);
    if (r[run->op->rn] != IO_BASE + REG_IME ||
        bits(gba->debugger.read_regions | gba->debugger.write_regions, AREA_IO, 1) ||
        r[run->op->rm] & 1)
        return LEAVE;
    gba->hw.now = runner_now(run) + 2;
    irq_write_enable(gba, REG_IME, 0);
    r[run->op->rd] = enabled;
    return finish(run, internal_cycles(run, 3));
}

Outcome load_multiple_aside(Runner *run) {
    u32 address = lowest_address(run);
    const u8 *from = words_to_load(run, address, op_count(run->op));
    if (!from)
        from = slow_read_span(run->gba, address, 4 * op_count(run->op));
    if (!from)
        return LEAVE;
    return finish(run, op_jumps(run->op) ? load_words_and_jump(run, from, address)
                                         : load_words(run, from, address, 0, LIST_SCATTERED));
}

Outcome store_multiple_aside(Runner *run) {
    unsigned count = op_count(run->op);
    u32 address = lowest_address(run) & ~3u;
    u8 *to = words_to_store(run->gba, address, count);
    if (to)
        store_registers(run, to, 0, LIST_SCATTERED);
    else if (!slow_store_multiple(run, address, count))
        return LEAVE;
    return finish(run, end_store_multiple(run, address, count));
}
