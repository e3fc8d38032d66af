/* Accesses with their time and their watches, and opcode fetches. */
#include "core/bus/access.h"

u32 bus_load_cartridge(Gba *gba, u32 address, unsigned size) {
    u32 low = cart_read_rom(gba, address & ~1u);
    if (size == 4)
        return low | (u32)cart_read_rom(gba, address + 2) << 16;
    return lane_of(low, address & 1, size);
}

void bus_store_cartridge(Gba *gba, u32 address, u32 value, unsigned size) {
    cart_write_rom(gba, address & ~1u, (u16)(size == 1 ? (value & 0xFF) * 0x0101 : value));
    if (size == 4)
        cart_write_rom(gba, address + 2, (u16)(value >> 16));
}

/* Each cycle of the access waits for one in which the display leaves that memory alone. */
NOINLINE static void pass_video_time(Gba *gba, u32 address, unsigned size) {
    Route route = bus_route(address);
    Time *now = &gba->hw.now;
    for (unsigned cycles = bus_cycles(&gba->bus, address, size, false); cycles--;) {
        ++*now;
        do {
            video_catch_up(gba, *now);
            Time free_at = video_free_at(gba, route, *now);
            *now = MIN(free_at, gba->contention.until);
        } while (*now == gba->contention.until);
    }
}

/* An access takes effect at its end, when the devices have seen all that came before. */
static void pass_access_time(Gba *gba, u32 address, unsigned size, bool sequential) {
    if (bus_area(address) >= AREA_ROM) {
        prefetcher_abort(gba);
        gba->hw.bus.burst_broken = true;
    }
    if (area_is_video(bus_area(address)))
        pass_video_time(gba, address, size);
    else
        gba->hw.now += bus_cycles(&gba->bus, address, size, sequential);
    machine_run_due_events(gba);
}

u32 bus_read(Gba *gba, u32 address, unsigned size, bool sequential, unsigned master) {
    address = bus_switched(gba, address);
    pass_access_time(gba, address, size, sequential);
    u32 value = bus_complete_read(gba, address, size, master);
    if (UNLIKELY(gba->debugger.trace.needs))
        trace_on_access(gba, STEP_READ, address, size, value, master);
    return value;
}

void bus_write(Gba *gba, u32 address, u32 value, unsigned size, bool sequential, unsigned master) {
    address = bus_switched(gba, address);
    pass_access_time(gba, address, size, sequential);
    bus_complete_write(gba, address, value, size, master);
    if (UNLIKELY(gba->debugger.trace.needs))
        trace_on_access(gba, STEP_WRITE, address, size, lane_of(value, 0, size), master);
}

static u32 opcode_at(Gba *gba, u32 address, unsigned size) {
    Route route = bus_route(address);
    Time unused = NEVER;
    switch (route.region) {
    case GBA_REGION_BIOS: return load_sized(bus_memory(gba, route), size);
    case GBA_REGION_ROM:
        if (route.offset + size <= gba->rom_size)
            return load_sized(bus_memory(gba, route), size);
        return cart_peek_rom(gba, address) |
               (size == 4 ? (u32)cart_peek_rom(gba, address + 2) << 16 : 0);
    case GBA_REGION_IO:
    case GBA_REGION_SAVE: return lane_of(bus_open(gba), address, size);
    default: return bus_load(gba, address, size, &unused);
    }
}

u32 bus_peek_opcode(Gba *gba, u32 address, unsigned size) {
    return opcode_at(gba, bus_switched(gba, address), size);
}

/* Where nothing answers, the CPU executes what the bus last carried. The jump there may have
 * changed state, so the last opcode's own width tells whether it lay on both halves. */
static u32 last_word_carried(const Gba *gba) {
    u32 opcode = gba->hw.cpu.opcodes[2];
    if (gba->hw.bus.dma_was_last || gba->hw.bus.floats)
        return bus_open(gba);
    return opcode >> 16 ? opcode : opcode << 16 | opcode;
}

ALWAYS_INLINE void pass_fetch_time(Gba *gba, u32 address, unsigned size, FetchKind kind) {
    if (area_is_rom(bus_area(address))) {
        prefetcher_fetch(gba, address, size, kind);
    } else {
        if (gba->hw.bus.prefetcher.head)
            prefetcher_leave(gba);
        gba->hw.bus.burst_broken = false;
        if (area_is_video(bus_area(address)))
            pass_video_time(gba, address, size);
        else
            gba->hw.now += bus_cycles(&gba->bus, address, size, false);
    }
}

NOINLINE static u32 fetch_anywhere(Gba *gba, u32 address, unsigned size, FetchKind kind) {
    unsigned area = bus_area(address);
    Time unused = NEVER;
    u32 left_on_bus = last_word_carried(gba);
    gba->hw.bus.floats = false;
    pass_fetch_time(gba, address, size, kind);
    if (LIKELY(address - ROM_BASE + (u64)size <= gba->rom_size))
        return load_opcode(gba->rom + (address - ROM_BASE), size);
    if (bus_route(address).region == GBA_REGION_NONE) {
        bus_float(gba, left_on_bus);
        return lane_of(left_on_bus, address, size);
    }
    if (area != AREA_IO && area < AREA_SAVE)
        return opcode_at(gba, address, size);
    machine_run_due_events(gba); /* a device answers, so it must be up to date */
    return bus_load(gba, address, size, &unused);
}

/* Interrupts and halts bring the exact stepper to the BIOS and IWRAM, so those come first. */
u32 bus_fetch(Gba *gba, u32 address, unsigned size, FetchKind kind) {
    u32 opcode;
    address = bus_switched(gba, address);
    if (address < GBA_BIOS_SIZE) {
        pass_fetch_time(gba, address, size, kind);
        gba->hw.bus.floats = false;
        bus_latch_bios(gba, address);
        opcode = load_opcode(gba->bios + address, size);
    } else if (address - IWRAM_BASE < 1u << 24) {
        pass_fetch_time(gba, address, size, kind);
        gba->hw.bus.floats = false;
        opcode = load_opcode(gba->hw.ram + ram_offset(address), size);
    } else {
        opcode = fetch_anywhere(gba, address, size, kind);
    }
    gba->hw.bus.dma_was_last = false;
    return opcode;
}
