/* The slow path's loads and stores: rare forms, misaligned addresses and watched memory. */
#include "core/cpu/fast/ops.h"
#include "core/cpu/fast/slow_path.h"

/* Words of RAM that the direct map lacks, because they are in a mirror or a watch is near. NULL
 * for anything else. */
static const u8 *unwatched_ram(Gba *gba, u32 address, unsigned count) {
    u32 last = address + 4 * (count - 1);
    if (address % 4 || !area_is_ram(address >> 24) || last >> 24 != address >> 24 ||
        ram_offset(last) < ram_offset(address))
        return NULL;
    for (u32 at = address; at <= last; at += 4)
        if (bus_is_watched(gba, at, MARK_READ))
            return NULL;
    return gba->hw.ram + ram_offset(address);
}

/* A watch that only records needs no exact stepper, just the time and the pc that it would show. */

NOINLINE static bool load_watched(const Runner *run, u32 address, unsigned size, u32 *value,
                                  i64 *wait) {
    Gba *gba = run->gba;
    u32 page = registers(run)[PC];
    if (gba->debugger.stopping_accesses || load_needs_stepper(address) ||
        !begin_bus_access(run, address, size, wait))
        return false;
    gba->fast_run.probe.branch = NULL; /* every turn of a busy-wait counts */
    registers(run)[PC] = runner_address(run);
    *value = bus_complete_read(gba, address, size, MASTER_CPU);
    registers(run)[PC] = page;
    return true;
}

NOINLINE static bool store_watched(Runner *run, u32 address, u32 value, unsigned size, i64 *wait) {
    Gba *gba = run->gba;
    u32 page = registers(run)[PC];
    if (gba->debugger.stopping_accesses || store_needs_stepper(run, address, value, size) ||
        !begin_bus_access(run, address, size, wait))
        return false;
    registers(run)[PC] = runner_address(run);
    bus_complete_write(gba, address, value, size, MASTER_CPU);
    registers(run)[PC] = page;
    follow_deadline(run);
    return true;
}

/* Whether an LDM's or STM's words are video memory, unwatched, and in one piece outside the
 * mirrors. */
ALWAYS_INLINE bool are_video_words(const Gba *gba, u32 address, unsigned count, unsigned mark) {
    Storage storage = bus_storage(gba, bus_route(address).region);
    return area_is_video(address >> 24) && address % 4 == 0 &&
           address - storage.base <= storage.size - 4 * count &&
           !bus_is_watched(gba, address, mark);
}

/* False unless they fit before the deadline. A store to OAM changes when the sprite unit reads, and
 * so how long the next one waits. For OAM this therefore assumes the worst, a cycle for each word.
 */
ALWAYS_INLINE bool time_video_words(const Runner *run, u32 address, unsigned count, bool stores,
                                    i64 *wait) {
    Gba *gba = run->gba;
    Route route = bus_route(address);
    Time now = runner_now(run), end = now;
    video_catch_up(gba, now);
    if (stores && route.region == GBA_REGION_OAM)
        end += now + count < video_quiet_until(gba) ? count : 2 * count;
    else
        for (unsigned i = 0; i < count; i++, route.offset += 4)
            end = video_access_end(gba, route, 4, end);
    *wait = end - now - count * bus_cycles(&gba->bus, address, 4, false);
    return end < gba->contention.until && wait_fits(run, *wait);
}

ALWAYS_INLINE Outcome finish(Runner *run, Outcome outcome) {
    if (outcome != NEXT)
        return slow_finish(run, outcome);
    run->op++;
    return CHECK_DEADLINE;
}

/* Call before the transfer changes any register, since the new base is worked out from them. */
ALWAYS_INLINE void write_back_by_form(const Runner *run, AddressForm form) {
    if (form == AT_ANY)
        write_back(run, addressing(run, AT_ANY));
    else if (form >= AT_BEFORE)
        write_back(run, addressing(run, AT_AFTER));
}

ALWAYS_INLINE Outcome load(Runner *run, u32 address, Transfer transfer, unsigned size) {
    if (load_is_suspect(run, address, size) ||
        (address % size && bus_is_watched(run->gba, address, MARK_READ)))
        return EXIT;
    u32 value;
    i64 wait = 0;
    if (!load_directly(run->gba, address & (0 - size), size, false, &value) &&
        !load_through_bus(run, address, size, &value, &wait) &&
        !load_watched(run, address, size, &value, &wait))
        return EXIT;
    log_read(run, address, size);
    write_back_by_form(run, transfer.form);
    value = loaded_value(value, address, size, transfer.is_signed);
    Outcome outcome = runner_spend(run, run->timing->loads[size == 4][address >> 24] + wait);
    if (op_jumps(run->op))
        return slow_finish(run, jump_after_load(run, outcome, value));
    registers(run)[run->op->rd] = value;
    return finish(run, outcome);
}

Outcome slow_load(Runner *run, u32 address) {
    Transfer transfer = transfer_of(run->op->kind);
    return transfer.size == 2   ? load(run, address, transfer, 2)
           : transfer.size == 4 ? load(run, address, transfer, 4)
                                : load(run, address, transfer, 1);
}

ALWAYS_INLINE Outcome store(Runner *run, u32 address, Transfer transfer, unsigned size) {
    if (store_is_suspect(run, address, size))
        return EXIT;
    u32 value = registers(run)[run->op->rd];
    i64 wait;
    if (!store_through_bus(run, address, value, size, &wait) &&
        !store_watched(run, address, value, size, &wait))
        return EXIT;
    write_back_by_form(run, transfer.form);
    return finish(run, runner_spend(run, run->timing->stores[size == 4][address >> 24] + wait));
}

Outcome slow_store(Runner *run, u32 address) {
    Transfer transfer = transfer_of(run->op->kind);
    return transfer.size == 2   ? store(run, address, transfer, 2)
           : transfer.size == 4 ? store(run, address, transfer, 4)
                                : store(run, address, transfer, 1);
}

/* Interrupt handlers use SWP to save and clear IME. Any other use is left to the exact stepper. */
Outcome slow_swap(Runner *run) {
    Gba *gba = run->gba;
    u32 *r = registers(run), enabled = IO(gba, IME);
    if (r[run->op->rn] != IO_BASE + REG_IME ||
        bits(gba->debugger.read_regions | gba->debugger.write_regions, AREA_IO, 1) ||
        r[run->op->rm] & 1)
        return EXIT;
    gba->hw.now = runner_now(run) + 2;
    irq_write_enable(gba, REG_IME, 0);
    r[run->op->rd] = enabled;
    return finish(run, internal_cycles(run, 3));
}

Outcome slow_load_multiple(Runner *run) {
    u32 address = lowest_address(run);
    unsigned count = op_count(run->op);
    i64 wait;
    if (!op_jumps(run->op) && are_video_words(run->gba, address, count, MARK_READ) &&
        (begin_vram_access(run, address, 4, count, false, &wait) ||
         time_video_words(run, address, count, false, &wait))) {
        run->gba->fast_run.probe.branch = NULL;
        return finish(run, load_words(run, bus_memory(run->gba, bus_route(address)), address, 0,
                                      LIST_SCATTERED, wait));
    }
    const u8 *from = words_to_load(run, address, count);
    if (!from && !(from = unwatched_ram(run->gba, address, count)))
        return EXIT;
    return finish(run, op_jumps(run->op) ? load_words_and_jump(run, from, address)
                                         : load_words(run, from, address, 0, LIST_SCATTERED, 0));
}

Outcome slow_store_multiple(Runner *run) {
    if (store_is_suspect(run, lowest_address(run), 4) ||
        (run->op->rn == SP &&
         checks_suspect_push(&run->gba->debugger.checks, &run->gba->hw.cpu, 4 * op_count(run->op))))
        return EXIT;
    Gba *gba = run->gba;
    unsigned count = op_count(run->op);
    u32 address = lowest_address(run) & ~3u;
    u8 *to = words_to_store(gba, address, count);
    if (to) {
        store_registers(run, to, 0, LIST_SCATTERED);
        return finish(run, end_store_multiple(run, address, count, 0));
    }
    i64 wait;
    if (!are_video_words(gba, address, count, MARK_WRITE) ||
        !time_video_words(run, address, count, true, &wait))
        return EXIT;
    Route route = bus_route(address);
    Time start = gba->hw.now = runner_now(run);
    for (u32 list = run->op->list, at = address; list;
         list &= list - 1, at += 4, route.offset += 4) {
        gba->hw.now = video_access_end(gba, route, 4, gba->hw.now);
        video_store(gba, at, route, registers(run)[lowest_bit(list)], 4);
    }
    wait = gba->hw.now - start - count * bus_cycles(&gba->bus, address, 4, false);
    return finish(run, end_store_multiple(run, address, count, wait));
}
