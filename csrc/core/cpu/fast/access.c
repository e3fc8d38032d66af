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

bool slow_load(Gba *gba, const CodeTiming *timing, Time now, u32 address, unsigned size) {
    FastRun *state = &gba->fast_run;
    unsigned area = address >> 24;
    address &= 0 - size;
    if (is_ram(area)) {
        state->loaded = load_sized(gba->hw.ram + ram_offset(address), size);
        return !(gba->ram_marks[ram_offset(address) / 4] & MARK_READ);
    }
    const u8 *bytes = read_span(gba, address, size, size);
    if (bytes) {
        state->loaded = load_sized(bytes, size);
        return true;
    }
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

static bool store_ram(Gba *gba, u32 address, u32 value, unsigned size) {
    u32 offset = ram_offset(address), marks = gba->ram_marks[offset / 4];
    u32 old = load_sized(gba->hw.ram + offset, size);
    bool changes = (old ^ value) << (32 - 8 * size);
    if (marks & MARK_WRITE || (marks & MARK_CODE && changes))
        return false;
    store_sized(gba->hw.ram + offset, value, size);
    return true;
}

ALWAYS_INLINE void store_video(Gba *gba, Time now, u32 address, u32 value, unsigned size) {
    video_store(gba, now + gba->bus.cycles[size == 4][false][address >> 24], address, value, size);
}

bool slow_store(Gba *gba, Time now, u32 address, u32 value, unsigned size) {
    unsigned area = address >> 24;
    address &= 0 - size;
    if (is_ram(area))
        return store_ram(gba, address, value, size);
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
