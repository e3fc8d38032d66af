/* Routes each access to what answers at its address. GBATEK, "GBA Memory Map" and "GBA
 * Unpredictable Things". */
#include "core/bus/io.h"
#include "core/bus/video.h"
#include "core/machine.h"

/* The bytes of a bus word that an access at `address` takes. */
static u32 lane_of(u32 word, u32 address, unsigned size) {
    return size == 4 ? word : bits(word, 8 * (address & (4 - size)), 8 * size);
}

/* The last fetch is still on the bus. In Thumb it drove only half of a 32-bit bus. */
u32 bus_open(const Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    if (gba->hw.bus.dma_was_last)
        return gba->hw.dma.bus_value;
    if (!cpu_is_thumb(cpu))
        return cpu->opcodes[2];
    u32 address = cpu->r[PC] + 4, last = cpu->opcodes[2] & 0xFFFF,
        previous = cpu->opcodes[1] & 0xFFFF;
    unsigned area = bus_area(address);
    if (area != AREA_BIOS && area != AREA_OAM && area != AREA_IWRAM)
        return last << 16 | last;
    if (address & 2)
        return last << 16 | previous;
    if (area == AREA_IWRAM)
        return previous << 16 | last;
    return area == AREA_OAM ? video_load(gba, address, 4) : gba->hw.bus.bios_latch;
}

static u32 load_rom(Gba *gba, u32 address, unsigned size) {
    u32 low = cart_read_rom(gba, address & ~1u);
    if (size == 4)
        return low | (u32)cart_read_rom(gba, address + 2) << 16;
    return size == 2 ? low : bits(low, 8 * (address & 1), 8);
}

u32 bus_load(Gba *gba, u32 address, unsigned size) {
    Hardware *hw = &gba->hw;
    u32 aligned = address & (0 - size);
    switch (bus_area(address)) {
    case AREA_BIOS:
        if (address >= GBA_BIOS_SIZE)
            break;
        if (cpu_runs_bios(&hw->cpu))
            return load_sized(gba->bios + aligned, size);
        return lane_of(hw->bus.bios_latch, address, size);
    case AREA_UNMAPPED: break;
    case AREA_EWRAM:
    case AREA_IWRAM: return load_sized(hw->ram + ram_offset(aligned), size);
    case AREA_IO: {
        Time unused = NEVER;
        return io_read(gba, aligned, size, &unused);
    }
    case AREA_PALETTE:
    case AREA_VRAM:
    case AREA_OAM: return video_load(gba, address, size);
    case AREA_SAVE:
    case AREA_SAVE + 1: /* an 8-bit bus */
        return lane_of(cart_read_save(gba, address) * 0x01010101u, 0, size);
    default: return load_rom(gba, aligned, size);
    }
    return lane_of(bus_open(gba), address, size);
}

static void store_rom(Gba *gba, u32 address, u32 value, unsigned size) {
    cart_write_rom(gba, address & ~1u, (u16)(size == 1 ? (value & 0xFF) * 0x0101 : value));
    if (size == 4)
        cart_write_rom(gba, address + 2, (u16)(value >> 16));
}

void bus_store(Gba *gba, u32 address, u32 value, unsigned size) {
    u32 aligned = address & (0 - size);
    switch (bus_area(address)) {
    case AREA_BIOS:
    case AREA_UNMAPPED: break;
    case AREA_EWRAM:
    case AREA_IWRAM: {
        u32 offset = ram_offset(aligned);
        bool changes = load_sized(gba->hw.ram + offset, size) != lane_of(value, 0, size);
        store_sized(gba->hw.ram + offset, value, size);
        if (changes && (gba->ram_marks[offset / 4] & MARK_CODE))
            code_cache_forget(gba, offset);
        break;
    }
    case AREA_IO: io_write(gba, aligned, value, size); break;
    case AREA_PALETTE:
    case AREA_VRAM:
    case AREA_OAM: video_store(gba, gba->hw.now, address, value, size); break;
    case AREA_SAVE:
    case AREA_SAVE + 1:
        cart_write_save(gba, address, (u8)(value >> 8 * (address & (size - 1))));
        break;
    default: store_rom(gba, aligned, value, size);
    }
}

/* An access takes effect at its end, when the devices have seen all that came before. */
static void pass_access_time(Gba *gba, u32 address, unsigned size, bool sequential) {
    if (bus_area(address) >= AREA_ROM) {
        prefetcher_abort(gba);
        gba->hw.bus.burst_broken = true;
    }
    gba->hw.now += bus_cycles(&gba->bus, address, size, sequential);
    machine_run_due_events(gba);
}

static bool is_watched(unsigned regions, u32 address) {
    return address >> 28 == 0 && bits(regions, address >> 24, 1);
}

u32 bus_read(Gba *gba, u32 address, unsigned size, bool sequential, unsigned master) {
    pass_access_time(gba, address, size, sequential);
    u32 value = bus_load(gba, address, size);
    gba->hw.bus.dma_was_last &= master != MASTER_CPU;
    if (UNLIKELY(is_watched(gba->debugger.read_regions, address)))
        debug_on_read(gba, address & (0 - size), size, value, master);
    return value;
}

void bus_write(Gba *gba, u32 address, u32 value, unsigned size, bool sequential, unsigned master) {
    pass_access_time(gba, address, size, sequential);
    bool watched = UNLIKELY(is_watched(gba->debugger.write_regions, address));
    if (watched)
        debug_before_write(gba, address & (0 - size), size);
    bus_store(gba, address, value, size);
    gba->hw.bus.dma_was_last &= master != MASTER_CPU;
    if (watched)
        debug_on_write(gba, address & (0 - size), size, lane_of(value, 0, size), master);
}

u32 bus_peek_opcode(Gba *gba, u32 address, unsigned size) {
    unsigned area = bus_area(address);
    if (area_is_rom(area)) {
        u32 offset = address % GBA_ROM_LIMIT;
        if (offset + size <= gba->rom_size)
            return load_sized(gba->rom + offset, size);
        u32 low = cart_peek_rom(gba, address);
        return size == 2 ? low : low | (u32)cart_peek_rom(gba, address + 2) << 16;
    }
    if (address < GBA_BIOS_SIZE)
        return load_sized(gba->bios + address, size);
    if (area == AREA_EWRAM || area == AREA_IWRAM)
        return load_sized(gba->hw.ram + ram_offset(address), size);
    if (area >= AREA_PALETTE && area <= AREA_OAM)
        return video_load(gba, address, size);
    return lane_of(bus_open(gba), address, size);
}

NOINLINE static u32 fetch_anywhere(Gba *gba, u32 address, unsigned size, FetchKind kind) {
    Bus *bus = &gba->hw.bus;
    unsigned area = bus_area(address);
    u32 opcode;
    if (area_is_rom(area)) {
        prefetcher_fetch(gba, address, size, kind);
        bus->dma_was_last = false;
        if (LIKELY(address - ROM_BASE + size <= gba->rom_size))
            return size == 4 ? load32(gba->rom + (address - ROM_BASE))
                             : load16(gba->rom + (address - ROM_BASE));
    } else {
        bus->prefetcher = (Prefetcher){0};
        bus->burst_broken = false;
        gba->hw.now += gba->bus.cycles[size == 4][false][area];
    }
    if (UNLIKELY(area == AREA_IO || area >= AREA_SAVE)) {
        machine_run_due_events(gba);
        opcode = bus_load(gba, address, size);
    } else {
        opcode = bus_peek_opcode(gba, address, size);
    }
    bus->dma_was_last = false;
    return opcode;
}

/* Interrupts and halts bring the exact stepper to the BIOS and IWRAM, so those come first. */
u32 bus_fetch(Gba *gba, u32 address, unsigned size, FetchKind kind) {
    Bus *bus = &gba->hw.bus;
    const u8 *memory;
    if (address < GBA_BIOS_SIZE) {
        memory = gba->bios + address;
        bus->bios_latch = load32(gba->bios + (address & ~3u));
    } else if (address >> 24 == AREA_IWRAM) {
        memory = gba->hw.ram + ram_offset(address);
    } else {
        return fetch_anywhere(gba, address, size, kind);
    }
    bus->prefetcher = (Prefetcher){0};
    bus->burst_broken = bus->dma_was_last = false;
    gba->hw.now += 1;
    return size == 4 ? load32(memory) : load16(memory);
}
