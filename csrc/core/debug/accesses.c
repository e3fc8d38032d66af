/* Faults in loads and stores, and in the DMA that a store starts. GBATEK, "GBA Memory Map", "GBA
 * Unpredictable Things" and "GBA DMA Transfers".
 *
 * The BIOS's own accesses are left alone: bios_calls.c looks at the arguments instead. */
#include "core/bus/access.h"
#include "core/debug/faults.h"

enum { GPIO_START = 0xC4, GPIO_END = 0xCA, MEMORY_CONTROL = 0x800, DEBUG_PORTS = 0x04FFF000 };

static bool is_cartridge_device(const Gba *gba, u32 address) {
    u32 offset = address % GBA_ROM_LIMIT;
    return bus_area(address) == AREA_EEPROM || (offset >= GPIO_START && offset < GPIO_END) ||
           agb_print_owns(gba, address);
}

bool is_readable(const Gba *gba, u32 address) {
    if (area_is_rom(bus_area(address)))
        return address % GBA_ROM_LIMIT < gba->rom_size || is_cartridge_device(gba, address);
    return address >= EWRAM_BASE && bus_area(address) != AREA_UNMAPPED;
}

/* What a register's halfwords allow, over all that an access covers. */
static Port port_of(u32 offset, unsigned size) {
    Port low = io_ports[(offset & (0 - size)) / 2], high = io_ports[(offset | (size - 1)) / 2];
    return (Port){.readable = low.readable | high.readable,
                  .writable = low.writable | high.writable};
}

static bool is_unlisted_register(u32 address) {
    return address >= DEBUG_PORTS || (address & 0xFFFC) == MEMORY_CONTROL;
}

static GbaCause load_fault(const Gba *gba, u32 address, unsigned size) {
    Route route = bus_route(address);
    switch (route.region) {
    case GBA_REGION_BIOS: return GBA_CAUSE_NULL_READ;
    case GBA_REGION_NONE: return GBA_CAUSE_UNMAPPED_READ;
    case GBA_REGION_SAVE: return size > 1 ? GBA_CAUSE_WIDE_SAVE_READ : GBA_CAUSE_NONE;
    case GBA_REGION_ROM:
        if (!is_readable(gba, address))
            return GBA_CAUSE_PAST_ROM;
        break;
    case GBA_REGION_IO:
        if (route.offset >= IO_SIZE)
            return is_unlisted_register(address) ? GBA_CAUSE_NONE : GBA_CAUSE_UNMAPPED_READ;
        Port port = port_of(route.offset, size);
        if (!port.readable && port.writable)
            return GBA_CAUSE_WRITE_ONLY;
        if (!io_answers(route.offset))
            return GBA_CAUSE_UNMAPPED_READ;
        break;
    default: break;
    }
    return address % size ? GBA_CAUSE_MISALIGNED_READ : GBA_CAUSE_NONE;
}

static GbaCause store_fault(const Gba *gba, u32 address, unsigned size, u32 value) {
    Route route = bus_route(address);
    switch (route.region) {
    case GBA_REGION_BIOS: return GBA_CAUSE_NULL_WRITE;
    case GBA_REGION_NONE: return GBA_CAUSE_UNMAPPED_WRITE;
    case GBA_REGION_SAVE: return size > 1 ? GBA_CAUSE_WIDE_SAVE_WRITE : GBA_CAUSE_NONE;
    case GBA_REGION_ROM:
        return is_cartridge_device(gba, address) ? GBA_CAUSE_NONE : GBA_CAUSE_ROM_WRITE;
    case GBA_REGION_IO:
        if (route.offset >= IO_SIZE)
            return is_unlisted_register(address) ? GBA_CAUSE_NONE : GBA_CAUSE_UNMAPPED_WRITE;
        Port port = port_of(route.offset, size);
        if (!port.writable && port.readable)
            return GBA_CAUSE_READ_ONLY;
        /* Programs clear whole banks of registers, with the gaps between them. */
        if (!port.writable && value)
            return GBA_CAUSE_UNMAPPED_WRITE;
        break;
    case GBA_REGION_PALETTE:
    case GBA_REGION_VRAM:
    case GBA_REGION_OAM:
        if (size == 1)
            return video_accepts(gba, address, route, 1) ? GBA_CAUSE_BYTE_DOUBLED
                                                         : GBA_CAUSE_BYTE_IGNORED;
        break;
    default: break;
    }
    return address % size ? GBA_CAUSE_MISALIGNED_WRITE : GBA_CAUSE_NONE;
}

static void report_access(Gba *gba, GbaCause cause, u32 address, unsigned size, u32 value) {
    GbaEvent event = fault_event(gba, cause, address, value);
    event.access = (GbaAccess){.address = address, .value = value, .size = (u8)size};
    event.size = (u8)size;
    fault_report(gba, &event);
}

void checks_after_load(Gba *gba, u32 address, unsigned size, u32 value) {
    if (gba->debugger.checks.late_areas && is_beam_register(address))
        late_give_up(gba);
    GbaCause cause = cpu_runs_bios(gba) ? GBA_CAUSE_NONE : load_fault(gba, address, size);
    if (cause != GBA_CAUSE_NONE)
        report_access(gba, cause, address, size, value);
}

/* ---- DMA ---- */

/* A transfer that a store to a control register starts. */
typedef struct {
    unsigned channel, unit;
    u32 control, source, destination, count;
} DmaStart;

static bool starts_dma(const Gba *gba, u32 address, unsigned size, u32 value, DmaStart *transfer) {
    u32 offset = (address & (0 - size)) - IO_BASE - REG_DMA0SAD, within = offset % DMA_STRIDE;
    if (offset >= DMA_CHANNELS * DMA_STRIDE || within + size != DMA_STRIDE)
        return false;
    unsigned channel = offset / DMA_STRIDE;
    u32 old = DMA_IO(gba, channel, CNT_L) | (u32)DMA_IO(gba, channel, CNT_H) << 16;
    u32 both = merge_bits(old, value << (32 - 8 * size), ~0u << (32 - 8 * size));
    u32 control = both >> 16, most = channel == 3 ? 0x10000 : 0x4000;
    if (!(control & ~(old >> 16) & DMA_ENABLED))
        return false;
    *transfer = (DmaStart){
        .channel = channel,
        .unit = control & DMA_WORDS || dma_is_sound(channel, control) ? 4 : 2,
        .control = control,
        .source = load32(&DMA_IO(gba, channel, SAD)),
        .destination = load32(&DMA_IO(gba, channel, DAD)),
        .count = (both - 1) % most + 1,
    };
    return true;
}

static GbaCause dma_fault(const Gba *gba, const DmaStart *transfer) {
    unsigned from = bus_area(transfer->source), to = bus_area(transfer->destination);
    if (!is_readable(gba, transfer->source) || from >= (transfer->channel ? AREA_SAVE : AREA_ROM))
        return GBA_CAUSE_DMA_SOURCE;
    if (to < AREA_EWRAM || (to >= AREA_ROM && (transfer->channel != 3 || to != AREA_EEPROM)))
        return GBA_CAUSE_DMA_DESTINATION;
    bool misaligned = (transfer->source | transfer->destination) % transfer->unit;
    return misaligned ? GBA_CAUSE_MISALIGNED_DMA : GBA_CAUSE_NONE;
}

static bool copies_to_video_now(const DmaStart *transfer) {
    return dma_timing(transfer->control) == DMA_AT_ONCE &&
           area_is_video(bus_area(transfer->destination));
}

static void check_dma(Gba *gba, const DmaStart *transfer) {
    GbaCause cause = dma_fault(gba, transfer);
    if (cause != GBA_CAUSE_NONE) {
        bool of_source = cause == GBA_CAUSE_DMA_SOURCE ||
                         (cause == GBA_CAUSE_MISALIGNED_DMA && transfer->source % transfer->unit);
        GbaEvent event =
            fault_event(gba, cause, of_source ? transfer->source : transfer->destination, 0);
        event.source = (u8)transfer->channel;
        event.access = (GbaAccess){transfer->destination, 0, transfer->source, (u8)transfer->unit};
        fault_report(gba, &event);
    }
    if (bus_area(transfer->destination) == AREA_OAM)
        note_oam_writer(gba);
    if (copies_to_video_now(transfer) && dma_destination_step(transfer->control) == DMA_INCREMENT)
        late_before_dma(gba, transfer->channel, transfer->source, transfer->destination,
                        transfer->count * transfer->unit,
                        dma_source_step(transfer->control) == DMA_FIXED);
}

/* ---- Stores ---- */

void checks_before_store(Gba *gba, u32 address, unsigned size, u32 value) {
    Checks *checks = &gba->debugger.checks;
    unsigned area = bus_area(address);
    value = lane_of(value, 0, size);
    GbaCause cause = store_fault(gba, address, size, value);
    if (cause != GBA_CAUSE_NONE && !cpu_runs_bios(gba))
        report_access(gba, cause, address, size, value);
    else if (checks->late_areas >> area & 1)
        late_before_store(gba, address, size, value);
    if (area == AREA_OAM)
        note_oam_writer(gba);
    if (area != AREA_IO)
        return;
    DmaStart transfer;
    if (starts_dma(gba, address, size, value, &transfer))
        check_dma(gba, &transfer);
}
