/* The loads and stores that miss the windows: mirrors, odd addresses, I/O and video memory. */
#include "core/cpu/fast/access.h"

#include "core/bus/video.h"
#include "core/io/io.h"

static bool is_ram(unsigned area) {
    return area == AREA_EWRAM || area == AREA_IWRAM;
}

static bool is_video(unsigned area) {
    return area >= AREA_PALETTE && area <= AREA_OAM;
}

const u8 *slow_read_span(Gba *gba, u32 address, u32 bytes) {
    if (!is_ram(address >> 24) || address % 4)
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
static u32 pose_for_watches(Gba *gba, const Op *op, const CodeTiming *timing, Time now, u32 address,
                            unsigned size) {
    u32 page = gba->hw.cpu.r[PC];
    gba->hw.cpu.r[PC] += op_index(op) * timing->size;
    gba->hw.now = now + gba->bus.cycles[size == 4][false][address >> 24];
    return page;
}

static bool load_ram(Gba *gba, const Op *op, const CodeTiming *timing, Time now, u32 address,
                     unsigned size) {
    FastRun *state = &gba->fast_run;
    state->loaded = load_sized(gba->hw.ram + ram_offset(address), size);
    if (!(gba->ram_marks[ram_offset(address) / 4] & MARK_READ))
        return true;
    if (gba->debugger.stopping_accesses)
        return false;
    state->probe.branch = NULL; /* every turn of a busy-wait counts */
    u32 page = pose_for_watches(gba, op, timing, now, address, size);
    debug_on_read(gba, address, size, state->loaded, MASTER_CPU);
    gba->hw.cpu.r[PC] = page;
    return true;
}

bool slow_load(Gba *gba, const Op *op, const CodeTiming *timing, Time now, u32 address,
               unsigned size) {
    FastRun *state = &gba->fast_run;
    unsigned area = address >> 24;
    address &= 0 - size;
    if (is_ram(area))
        return load_ram(gba, op, timing, now, address, size);
    if (area >= AREA_ROM && load_directly(gba, address, size, false, &state->loaded))
        return true;
    if (area >= AREA_COUNT || bits(gba->debugger.read_regions, area, 1))
        return false;
    if (io_answers(address)) {
        gba->hw.now = now + 1;
        state->loaded = io_read(gba, address, size, &state->probe.stable_until);
    } else if (address < GBA_BIOS_SIZE && timing->area == AREA_BIOS) {
        state->loaded = load_sized(gba->bios + address, size);
    } else if (is_video(area)) {
        state->loaded = video_load(gba, address, size);
    } else {
        return false;
    }
    return true;
}

/* Not those that change the wait states or halt the CPU. */
static bool is_ordinary_register(u32 address) {
    u32 offset = (address & ~3u) - IO_BASE;
    return offset < REG_POSTFLG && offset != REG_WAITCNT;
}

NOINLINE static bool store_ram(Gba *gba, const Op *op, const CodeTiming *timing, Time now,
                               u32 address, u32 value) {
    unsigned size = op_stored_size(op);
    address &= 0 - size;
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
    u32 page = pose_for_watches(gba, op, timing, now, address, size);
    debug_before_write(gba, address, size);
    store_sized(gba->hw.ram + offset, value, size);
    debug_on_write(gba, address, size, value, MASTER_CPU);
    gba->hw.cpu.r[PC] = page;
    return true;
}

ALWAYS_INLINE void store_video(Gba *gba, Time now, u32 address, u32 value, unsigned size) {
    video_store(gba, now + gba->bus.cycles[size == 4][false][address >> 24], address, value, size);
}

bool slow_store(Gba *gba, const Op *op, const CodeTiming *timing, Time now, u32 address,
                u32 value) {
    unsigned area = address >> 24, size = op_stored_size(op);
    if (is_ram(area))
        return store_ram(gba, op, timing, now, address, value);
    address &= 0 - size;
    if (area >= AREA_COUNT || bits(gba->debugger.write_regions, area, 1))
        return false;
    if (is_video(area)) {
        if (size == 2)
            store_video(gba, now, address, value, 2);
        else if (size == 4)
            store_video(gba, now, address, value, 4);
        else
            store_video(gba, now, address, value, 1);
        return true;
    }
    if (!is_ordinary_register(address))
        return false;
    gba->hw.now = now + 1;
    io_write(gba, address, value, size);
    return true;
}

bool slow_store_multiple(Gba *gba, Time now, u32 address, u32 bytes, u32 list) {
    unsigned area = address >> 24;
    const u32 *r = gba->hw.cpu.r;
    if (!is_video(area) || (address + bytes - 1) >> 24 != area ||
        bits(gba->debugger.write_regions, area, 1))
        return false;
    for (; list; list &= list - 1, address += 4) {
        now += gba->bus.cycles[true][false][area];
        video_store(gba, now, address, r[lowest_bit(list)], 4);
    }
    return true;
}
