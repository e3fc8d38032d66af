/* Faults: arming the checks, and handing what they find to the watches. */
#include "core/debug/faults.h"

#include <stdlib.h>

enum { MOST_PLACES = 1024, PLACE_SLOTS = 2 * MOST_PLACES };

static const u8 kind_of_cause[] = {
#define X(cause, kind) GBA_FAULT_##kind,
    GBA_CAUSES(X)
#undef X
};

GbaEvent fault_event(Gba *gba, GbaCause cause, u32 address, u32 value) {
    GbaEvent event = event_now(gba, GBA_SOURCE_CPU);
    event.cause = (u8)cause;
    event.address = address;
    event.value = value;
    return event;
}

/* A place is an instruction and its caller, as a function like memcpy serves many. */
static bool is_new_place(GbaWatch *watch, const GbaEvent *event) {
    if (!watch->places && !(watch->places = calloc(PLACE_SLOTS, sizeof *watch->places)))
        return true;
    u32 link = event->context ? event->context->r[LR] : watch->gba->hw.cpu.r[LR];
    u64 key = ((u64)event->caller << 32 | link) * 0x9E3779B97F4A7C15u + event->cause + 1;
    u32 slot = (u32)(key >> 32) % PLACE_SLOTS;
    while (watch->places[slot] && watch->places[slot] != key)
        slot = (slot + 1) % PLACE_SLOTS;
    if (watch->places[slot] || watch->count >= MOST_PLACES)
        return false;
    watch->places[slot] = key;
    return true;
}

void fault_hit(GbaWatch *watch, const GbaEvent *event) {
    u32 wanted = watch->trigger.value;
    if (wanted >> kind_of_cause[event->cause] & 1 &&
        (!(wanted & GBA_FAULT_ONCE) || is_new_place(watch, event)))
        watch_hit(watch, event);
}

void fault_report(Gba *gba, const GbaEvent *event) {
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, GBA_TRIGGER_FAULT, &cursor));)
        fault_hit(watch, event);
}

void fault_raise(Gba *gba, GbaCause cause, u32 address, u32 value) {
    GbaEvent event = fault_event(gba, cause, address, value);
    fault_report(gba, &event);
}

void checks_divert_video(Checks *checks) {
    checks->diverted_areas[false] = checks->kinds ? VIDEO_AREAS : 0;
    checks->diverted_areas[true] = checks->kinds ? checks->late_areas | 1 << AREA_OAM : 0;
    for (u32 offset = REG_DISPSTAT; offset <= REG_VCOUNT; offset += 2)
        checks->diverted_ports[offset / 2] =
            (u8)merge_bits(checks->diverted_ports[offset / 2],
                           checks->late_areas ? DIVERT_LOADS : 0, DIVERT_LOADS);
}

static void divert_ports(Checks *checks) {
    for (u32 address = IO_BASE; checks->kinds && address < IO_BASE + IO_SIZE; address += 2)
        checks->diverted_ports[(address - IO_BASE) / 2] =
            (checks_suspect_load(checks, 0, address, 2) ? DIVERT_LOADS : 0) |
            (checks_suspect_store(checks, 0, address, 2) ? DIVERT_STORES : 0);
    checks_divert_video(checks);
}

void checks_restart(Gba *gba) {
    Checks *checks = &gba->debugger.checks;
    late_close(gba, checks->late_areas);
    free(checks->oam_writer);
    free(checks->sprites);
    *checks = (Checks){
        .kinds = checks->kinds,
        .data_end = checks->data_end,
        .frames_since_wait = UINT16_MAX,
        .crowded_line = GBA_LINES,
        .raster_irq_at = -NEVER,
    };
    divert_ports(checks);
    stack_find_floors(checks);
}

void checks_rearm(Gba *gba) {
    Checks *checks = &gba->debugger.checks;
    bool was_off = !checks->kinds, watched_stack = checks_watch_stack(checks);
    checks->kinds = checks->data_end = 0;
    const GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, GBA_TRIGGER_FAULT, &cursor));) {
        checks->kinds |= watch->trigger.value & ~GBA_FAULT_ONCE;
        checks->data_end = MAX(checks->data_end, watch->trigger.start);
    }
    if (was_off || !checks->kinds)
        checks_restart(gba);
    if (watched_stack != checks_watch_stack(checks))
        machine_watches_changed(gba, true);
    stack_find_floors(checks);
}

Time checks_next_deadline(const Gba *gba) {
    const Checks *checks = &gba->debugger.checks;
    if (!checks->kinds)
        return NEVER;
    unsigned line = display_position(gba->hw.now) / GBA_LINE_CYCLES;
    unsigned next = line >= GBA_HEIGHT            ? 0
                    : line < checks->crowded_line ? MIN(checks->crowded_line, GBA_HEIGHT)
                                                  : GBA_HEIGHT;
    return display_next_time_at(gba->hw.now, next * GBA_LINE_CYCLES);
}

void checks_on_line(Gba *gba, unsigned line) {
    Checks *checks = &gba->debugger.checks;
    if (line == 0 || line == checks->crowded_line)
        check_sprites(gba, line);
    if (line == 0 || line == GBA_HEIGHT)
        late_on_line(gba, line);
    if (line == GBA_HEIGHT) {
        check_wait(gba);
        checks->oam_writer_pc = 0;
    }
}

void checks_before_instruction(Gba *gba, const Instruction *instruction) {
    if (instruction->form == FORM_SWI)
        check_bios_call(gba, instruction->immediate);
    else if (instruction->rn == SP)
        stack_before_instruction(gba, instruction);
}
