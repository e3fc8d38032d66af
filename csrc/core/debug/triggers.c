/* The triggers on what the CPU does, and on time. */
#include "core/debug/faults.h"

/* A game saves in bursts, with pauses while the chip is busy or a frame is drawn. */
enum { SAVE_SETTLE_CYCLES = 15 * GBA_FRAME_CYCLES };

static void hit_all(Gba *gba, GbaTriggerKind kind, const GbaEvent *event) {
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, kind, &cursor));)
        watch_hit(watch, event);
}

/* Hits the watches that are filed under `number`. */
static void hit_numbered(Gba *gba, GbaTriggerKind kind, u32 number, unsigned source) {
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch(gba, kind, number, number, &cursor));) {
        GbaEvent event = event_now(gba, source);
        event.value = number;
        watch_hit(watch, &event);
    }
}

/* ---- Code ---- */

bool debug_watches_code_in(const Gba *gba, u32 address, u32 size) {
    u32 cursor = 0;
    return size && next_watch(gba, GBA_TRIGGER_EXEC, address, address + size - 1, &cursor);
}

void debug_on_execute(Gba *gba, u32 address) {
    DebugPort *port = &gba->hw.debug_port;
    /* A state that was saved at a breakpoint resumes like the machine that it came from. */
    if (port->breakpoint_at == gba->hw.now + 1 && port->breakpoint == address)
        return;
    u32 canonical = debug_canonical(gba, address);
    GbaWatch *watch;
    for (u32 cursor = 0;
         (watch = next_watch(gba, GBA_TRIGGER_EXEC, canonical, canonical, &cursor));) {
        GbaEvent event = event_now(gba, GBA_SOURCE_CPU);
        event.address = canonical;
        if (watch->trigger.kind == GBA_TRIGGER_FAULT) {
            event.cause = GBA_CAUSE_DIVIDING_ROUTINE;
            fault_hit(watch, &event);
        } else {
            watch_hit(watch, &event);
        }
        if (watch->flags & GBA_WATCH_STOPS) {
            port->breakpoint_at = gba->hw.now + 1;
            port->breakpoint = address;
        }
    }
}

void debug_on_swi(Gba *gba, unsigned number) {
    hit_numbered(gba, GBA_TRIGGER_SWI, number, GBA_SOURCE_CPU);
}

void debug_on_irq(Gba *gba, unsigned sources) {
    if (gba->debugger.checks.kinds)
        late_on_irq(gba, sources);
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, GBA_TRIGGER_IRQ, &cursor));) {
        /* The flag may have been cleared while the request was on its way to the CPU. */
        if (watch->trigger.value && !(watch->trigger.value & sources))
            continue;
        GbaEvent event = event_now(gba, GBA_SOURCE_HARDWARE);
        event.value = sources;
        watch_hit(watch, &event);
    }
}

void debug_on_marker(Gba *gba, Marker marker) {
    const Cpu *cpu = &gba->hw.cpu;
    GbaEvent event = event_now(gba, GBA_SOURCE_CPU);
    if (marker == MARKER_MESSAGE)
        nocash_print_message(gba, cpu->r[PC], cpu_is_thumb(cpu));
    else
        hit_all(gba, GBA_TRIGGER_BREAKPOINT, &event);
}

void debug_on_log_line(Gba *gba, const GbaLogLine *line) {
    GbaEvent event = fault_event(gba, GBA_CAUSE_FATAL_LOG, gba->hw.cpu.r[PC], 0);
    event.value = line->level;
    event.text = line->text;
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, GBA_TRIGGER_LOG, &cursor));)
        if (strstr(line->text, watch->text) && line->level <= GBA_LOG_DEBUG - watch->trigger.value)
            watch_hit(watch, &event);
    if (line->level == GBA_LOG_FATAL)
        hit_all(gba, GBA_TRIGGER_CRASH, &event);
}

/* ---- Time ---- */

/* When the next line begins that some watch wants to see. */
static Time next_watched_line(const Gba *gba) {
    u32 line = display_position(gba->hw.now) / GBA_LINE_CYCLES + 1;
    if (!gba->debugger.polled) {
        u32 cursor = 0;
        const GbaWatch *watch = next_watch(gba, GBA_TRIGGER_SCANLINE, line, GBA_LINES, &cursor);
        cursor = 0;
        if (!watch && !(watch = next_watch_of_kind(gba, GBA_TRIGGER_SCANLINE, &cursor)))
            return NEVER;
        line = watch->first;
    }
    return display_next_time_at(gba->hw.now, line % GBA_LINES * GBA_LINE_CYCLES);
}

static Time awaited_cycle(const GbaWatch *watch) {
    return (Time)((u64)watch->trigger.value << 32 | watch->trigger.start);
}

bool gba_watch_holds(const GbaWatch *watch, GbaEvent *event) {
    Gba *gba = watch->gba;
    if (gba && watch->trigger.kind == GBA_TRIGGER_CYCLE && gba->hw.now >= awaited_cycle(watch)) {
        *event = event_now(gba, GBA_SOURCE_HARDWARE);
        return true;
    }
    return gba && watch->trigger.kind == GBA_TRIGGER_EQUALS && equals_holds(watch, event);
}

void debug_schedule(Gba *gba) {
    Time next = MIN(next_watched_line(gba), checks_next_deadline(gba));
    Time settles_at = gba->hw.debug_port.save_settles_at;
    if (gba->debugger.watches[GBA_TRIGGER_SAVE].count && settles_at > gba->hw.now)
        next = MIN(next, settles_at);
    const GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, GBA_TRIGGER_CYCLE, &cursor));)
        if (awaited_cycle(watch) > gba->hw.now)
            next = MIN(next, awaited_cycle(watch));
    schedule(&gba->scheduler, EVENT_DEBUG, next);
}

void debug_on_save_write(Gba *gba) {
    Time settles_at = gba->hw.now + SAVE_SETTLE_CYCLES;
    gba->hw.debug_port.save_settles_at = settles_at;
    /* An earlier deadline finds that nothing is due yet, and moves on to this one. */
    if (gba->debugger.watches[GBA_TRIGGER_SAVE].count &&
        settles_at < gba->scheduler.deadlines[EVENT_DEBUG])
        schedule(&gba->scheduler, EVENT_DEBUG, settles_at);
}

static void begin_line(Gba *gba, u32 line) {
    if (gba->debugger.checks.kinds)
        checks_on_line(gba, line);
    hit_numbered(gba, GBA_TRIGGER_SCANLINE, line, GBA_SOURCE_HARDWARE);
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch(gba, GBA_TRIGGER_EQUALS, IO_BASE, ~0u, &cursor));)
        if (watch->polled)
            equals_poll(watch, GBA_SOURCE_HARDWARE);
}

void debug_on_deadline(Gba *gba) {
    u32 position = display_position(gba->hw.now);
    if (position % GBA_LINE_CYCLES == 0)
        begin_line(gba, position / GBA_LINE_CYCLES);
    GbaEvent event = event_now(gba, GBA_SOURCE_HARDWARE);
    if (gba->hw.now == gba->hw.debug_port.save_settles_at)
        hit_all(gba, GBA_TRIGGER_SAVE, &event);
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, GBA_TRIGGER_CYCLE, &cursor));)
        if (awaited_cycle(watch) == gba->hw.now)
            watch_hit(watch, &event);
    debug_schedule(gba);
}
