/* Updates of the picture by code that has missed VBlank.
 *
 * A game means to update the picture in VBlank if it was waiting as VBlank began. Its first store
 * after line 0 that changes what is shown is then late. It is a raster effect instead if the code
 * has read VCOUNT or DISPSTAT or been woken since line 0, or handles another interrupt. A game
 * that is busy for longer than a few frames is loading, and no longer tries to keep time. */
#include "core/cpu/modes.h"
#include "core/debug/faults.h"

enum {
    LATEST_FRAME = 2,    /* after the VBlank that the game waited for */
    WAITS_OF_A_LOOP = 2, /* start-up code may wait once, and then sets up at leisure */
    RASTER_REACH = 2 * GBA_LINE_CYCLES,
    /* Games draw hidden pages all through the frame, so the search of VRAM soon gives up. */
    VRAM_PATIENCE = 256,
    COST_OF_LOOKING = VRAM_PATIENCE / 4,
};

static void set_late_areas(Gba *gba, unsigned areas) {
    gba->debugger.checks.late_areas = (u16)areas;
    checks_divert_video(&gba->debugger.checks);
    fast_map_vram(gba);
}

void late_close(Gba *gba, unsigned areas) {
    set_late_areas(gba, gba->debugger.checks.late_areas & ~areas);
}

void late_give_up(Gba *gba) {
    late_close(gba, VIDEO_AREAS);
    gba->debugger.checks.frames_since_wait = LATEST_FRAME;
}

static u32 irq_stack_pointer(const Cpu *cpu) {
    return bank_of(cpu->control) == BANK_IRQ ? cpu->r[SP] : cpu->banked_sp[BANK_IRQ];
}

static bool in_raster_handler(const Gba *gba) {
    return irq_stack_pointer(&gba->hw.cpu) < gba->debugger.checks.raster_sp;
}

void late_on_irq(Gba *gba, unsigned sources) {
    Checks *checks = &gba->debugger.checks;
    if (sources & (IRQ_HBLANK | IRQ_VCOUNT))
        checks->raster_irq_at = gba->hw.now;
    if (!in_raster_handler(gba))
        checks->raster_sp = sources & IRQ_VBLANK ? 0 : irq_stack_pointer(&gba->hw.cpu);
}

/* Whether a store that changes the picture now is meant to. */
static bool is_deliberate(Gba *gba) {
    Checks *checks = &gba->debugger.checks;
    Time now = gba->hw.now, line_0 = now - display_position(now);
    if (in_raster_handler(gba))
        return true;
    if (now - checks->raster_irq_at > RASTER_REACH && checks->woke_at < line_0 - GBA_LINE_CYCLES)
        return false;
    late_give_up(gba);
    return true;
}

static void spend_patience(Gba *gba, u32 address, unsigned cost) {
    Checks *checks = &gba->debugger.checks;
    if (bus_area(address) != AREA_VRAM)
        return;
    checks->vram_patience -= MIN(cost, checks->vram_patience);
    if (!checks->vram_patience)
        late_close(gba, 1 << AREA_VRAM);
}

static void check_change(Gba *gba, u32 address, u32 size, unsigned source) {
    spend_patience(gba, address, COST_OF_LOOKING);
    if (is_deliberate(gba) || !is_shown(gba, address, size))
        return;
    late_give_up(gba); /* all that follows is late for the same reason */
    GbaEvent event = fault_event(gba, GBA_CAUSE_MISSED_VBLANK, address, 0);
    event.source = source < DMA_CHANNELS ? (u8)source : event.source;
    fault_report(gba, &event);
}

void late_before_store(Gba *gba, u32 address, unsigned size, u32 value) {
    if (debug_peek(gba, address, size) != value)
        check_change(gba, address, size, MASTER_CPU);
    else
        spend_patience(gba, address, 1);
}

void late_before_dma(Gba *gba, unsigned channel, u32 source, u32 destination, u32 size,
                     bool fills) {
    if (!(gba->debugger.checks.late_areas >> bus_area(destination) & 1))
        return;
    GbaLocation from = gba_locate(gba, source), to = gba_locate(gba, destination);
    size_t unused;
    const u8 *new_bytes = gba_memory(gba, from.region, &unused);
    const u8 *old_bytes = gba_memory(gba, to.region, &unused) + to.offset;
    size = MIN(size, to.remaining);
    if (!new_bytes || from.remaining < (fills ? 2 : size))
        return;
    for (u32 at = 0; at + 1 < size; at += 2) {
        if (load16(old_bytes + at) != load16(new_bytes + from.offset + (fills ? 0 : at))) {
            check_change(gba, destination + at, size - at, channel);
            return;
        }
    }
}

/* A DMA that began in VBlank, and has not ended in time. */
static void check_running_dma(Gba *gba) {
    const Dma *dma = &gba->hw.dma;
    for (unsigned i = 0; i < DMA_CHANNELS; i++) {
        u32 control = DMA_IO(gba, i, CNT_H);
        const DmaChannel *channel = &dma->channels[i];
        if (dma->active >> i & 1 && dma_timing(control) <= DMA_AT_VBLANK)
            late_before_dma(gba, i, channel->source, channel->destination,
                            channel->count * (control & DMA_WORDS ? 4 : 2),
                            dma_source_step(control) == DMA_FIXED);
    }
}

void late_on_line(Gba *gba, unsigned line) {
    Checks *checks = &gba->debugger.checks;
    if (!(checks->kinds >> GBA_FAULT_MISSED_VBLANK & 1))
        return;
    if (line == GBA_HEIGHT) {
        late_close(gba, VIDEO_AREAS);
        bool waits = cpu_is_waiting(gba);
        checks->frames_since_wait = waits ? 0 : MIN(checks->frames_since_wait + 1, LATEST_FRAME);
        checks->vblanks_awaited = MIN(checks->vblanks_awaited + waits, WAITS_OF_A_LOOP);
    } else if (checks->frames_since_wait < LATEST_FRAME &&
               checks->vblanks_awaited == WAITS_OF_A_LOOP) {
        checks->vram_patience = VRAM_PATIENCE;
        set_late_areas(gba, VIDEO_AREAS);
        check_running_dma(gba);
    }
}
