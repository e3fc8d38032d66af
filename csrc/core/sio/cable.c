/* The cable's rounds: whose turn it is, and when the machines meet next. */
#include "core/sio/cable.h"

#include <stdlib.h>

/* A round's length is how late a child's doings can reach the others. */
enum {
    SHORTEST_ROUND = 32,
    LONGEST_ROUND = 4 * GBA_LINE_CYCLES,
    /* While all are in multiplayer mode, a child can do nothing but leave it. It would do that to
     * gain time after a transfer, so rounds then begin short and double. */
    MULTIPLAYER_ROUND = 16 * GBA_LINE_CYCLES,
    ROUND_AFTER_TRANSFER = 512,
    CHILD_CLOCK_ROUND = 64,       /* the shortest transfer in normal mode */
    UART_ROUND = GBA_LINE_CYCLES, /* less than the shortest byte */
    /* After a change of signals an answer is likely, so rounds begin short, and last this fraction
     * of the time since. */
    QUIET_FRACTION = 8,

    /* Limits for a state. No instruction takes a frame, and no run 2,000 years. */
    LARGEST_LEAD = GBA_FRAME_CYCLES,
    LATEST_TIME_BITS = 60,
};

/* What multiplayer mode and the UART do to the pins needs no quick answer. */
static u8 signals_of(const Gba *gba) {
    SerialMode mode = serial_mode(gba);
    unsigned pins = mode == MULTIPLAYER || mode == UART ? 0 : serial_outputs(gba);
    return (u8)((unsigned)normal_awaits_clock(gba) << 7 | mode << 4 | pins);
}

static Time longest_round(const Gba *gba, bool is_parent) {
    if (is_parent ? normal_awaits_clock(gba) : normal_has_own_clock(gba))
        return CHILD_CLOCK_ROUND;
    SerialMode mode = serial_mode(gba);
    return mode == MULTIPLAYER ? MULTIPLAYER_ROUND : mode == UART ? UART_ROUND : LONGEST_ROUND;
}

static void plan_round(GbaCable *cable) {
    Time now = cable->met_at, length = MULTIPLAYER_ROUND, transfer_end = NEVER;
    for (unsigned i = 0; i < cable->count; i++) {
        Plug *plug = &cable->plugs[i];
        const Gba *gba = plug->gba;
        u8 signals = signals_of(gba);
        if (signals != plug->signals)
            cable->changed_at = now;
        plug->signals = signals;
        length = MIN(length, longest_round(gba, i == 0));
        if (serial_is_busy(gba) && gba->hw.serial.done_at + plug->origin > now)
            transfer_end = MIN(transfer_end, gba->hw.serial.done_at + plug->origin);
    }
    length = MIN(length, MAX((now - cable->changed_at) / QUIET_FRACTION, SHORTEST_ROUND));
    if (transfer_end == NEVER)
        length = MIN(length, MAX(now - cable->busy_until, ROUND_AFTER_TRANSFER));
    cable->meets_at = MIN(now + length, MIN(transfer_end, cable->frame_end));
    if (transfer_end != NEVER)
        cable->busy_until = cable->meets_at;
}

/* The first that has not come to the meeting; `count` if all have. */
static unsigned first_behind(const GbaCable *cable) {
    unsigned i = 0;
    while (i < cable->count && cable->plugs[i].reached >= cable->meets_at)
        i++;
    return i;
}

/* Holds every meeting that is due. Returns GBA_STOP_*. */
static unsigned meet(GbaCable *cable) {
    unsigned stops = 0;
    u64 transfers = cable->transfer_count;
    while (first_behind(cable) == cable->count) {
        cable->met_at = cable->meets_at;
        wires_carry(cable);
        if (cable->met_at >= cable->frame_end) {
            cable->frame_end = NEVER;
            cable->frame_count++;
            stops |= GBA_STOP_LINK_FRAME;
        }
        plan_round(cable);
    }
    return stops | (cable->transfer_count != transfers ? GBA_STOP_TRANSFER : 0);
}

void plug_port_changed(Plug *plug) {
    if (!plug_is_parent(plug))
        return;
    Gba *gba = plug->gba;
    GbaCable *cable = plug->cable;
    cable->meets_at = MIN(gba->hw.now + plug->origin, cable->frame_end);
    if (gba->scheduler.deadlines[EVENT_HOST] != NEVER) /* it is running */
        schedule(&gba->scheduler, EVENT_HOST, gba->hw.now);
}

void plug_machine_replaced(Plug *plug) {
    plug->origin = plug->reached - plug->gba->hw.now;
}

/* If a script has written to the parent's port, a meeting is due, and nobody runs before it. */
unsigned gba_cable_turn(const GbaCable *cable) {
    return first_behind(cable) % cable->count;
}

static Time last_frame_end(const Plug *plug) {
    Time next = display_next_time_at(plug->gba->hw.now, GBA_HEIGHT * GBA_LINE_CYCLES);
    return next - GBA_FRAME_CYCLES + plug->origin;
}

unsigned gba_cable_run(GbaCable *cable, unsigned machine, uint64_t cycles, unsigned flags) {
    Plug *plug = &cable->plugs[machine];
    unsigned stops = 0;
    bool waits_for_parent = machine && cable->plugs[0].reached < cable->meets_at;
    if (plug->reached < cable->meets_at && !waits_for_parent) {
        u64 length = MIN((u64)(cable->meets_at - plug->reached), cycles);
        stops = gba_run(plug->gba, (u64)plug->gba->hw.now + length, flags);
        plug->reached = plug->gba->hw.now + plug->origin;
        if (machine == 0 && stops & GBA_STOP_FRAME) {
            cable->frame_end = MAX(last_frame_end(plug), cable->met_at);
            cable->meets_at = MIN(cable->meets_at, cable->frame_end);
        }
    }
    return stops | meet(cable);
}

uint64_t gba_cable_frame_count(const GbaCable *cable) {
    return cable->frame_count;
}

uint64_t gba_cable_progress(const GbaCable *cable) {
    u64 cycles = 0;
    for (unsigned i = 0; i < cable->count; i++)
        cycles += (u64)(cable->plugs[i].reached + GBA_LINE_CYCLES); /* it may begin below 0 */
    return cycles;
}

bool gba_cable_in_phase(const GbaCable *cable, unsigned machine) {
    return (cable->plugs[machine].origin - cable->plugs[0].origin) % GBA_FRAME_CYCLES == 0;
}

GbaCable *gba_cable_new(Gba *const *machines, unsigned count) {
    GbaCable *cable = calloc(1, sizeof *cable);
    if (!cable)
        return NULL;
    cable->count = count;
    cable->frame_end = NEVER;
    for (unsigned i = 0; i < count; i++) {
        cable->plugs[i] = (Plug){.cable = cable, .gba = machines[i], .inputs = ALL_PINS};
        machines[i]->plug = &cable->plugs[i];
        plug_machine_replaced(&cable->plugs[i]);
    }
    /* Machines that have each run to a frame's end are a few cycles apart, since an instruction
     * cannot be cut. Their frames are lined up, so that a step ends one on each. */
    Time parent_late = -last_frame_end(cable->plugs);
    for (unsigned i = 1; i < count; i++) {
        Plug *plug = &cable->plugs[i];
        Time late = -last_frame_end(plug);
        if (MAX(late, parent_late) < GBA_LINE_CYCLES) {
            plug->reached = late - parent_late;
            plug_machine_replaced(plug);
        }
    }
    wires_set_inputs(cable);
    plan_round(cable);
    return cable;
}

void gba_cable_free(GbaCable *cable) {
    for (unsigned i = 0; cable && i < cable->count; i++)
        cable->plugs[i].gba->plug = NULL;
    free(cable);
}

int gba_cable_position(const Gba *gba) {
    return gba->plug ? (int)(gba->plug - gba->plug->cable->plugs) : -1;
}

uint64_t gba_cable_transfer_count(const GbaCable *cable) {
    return cable->transfer_count;
}

const GbaTransfer *gba_cable_transfer(const GbaCable *cable, uint64_t number) {
    bool kept = number >= cable->first_transfer && number < cable->transfer_count;
    return kept ? &cable->transfers[number % GBA_TRANSFER_LIMIT] : NULL;
}

/* ---- States ---- */

enum { MET_AT, MEETS_AT, CHANGED_AT, FRAME_END, FRAME_COUNT, BUSY_UNTIL, FIRST_PLUG };
enum { REACHED, INPUTS, OTHERS_READY, SIGNALS, PLUG_FIELDS };
_Static_assert(FIRST_PLUG + PLUG_FIELDS * GBA_CABLE_PLUGS == GBA_CABLE_FIELDS, "gba/link.h");

void gba_cable_save(const GbaCable *cable, int64_t fields[GBA_CABLE_FIELDS]) {
    fields[MET_AT] = cable->met_at;
    fields[MEETS_AT] = cable->meets_at;
    fields[CHANGED_AT] = cable->changed_at;
    fields[BUSY_UNTIL] = cable->busy_until;
    fields[FRAME_END] = cable->frame_end == NEVER ? -1 : cable->frame_end;
    fields[FRAME_COUNT] = (int64_t)cable->frame_count;
    for (unsigned i = 0; i < GBA_CABLE_PLUGS; i++) {
        const Plug *plug = &cable->plugs[i];
        int64_t *own = fields + FIRST_PLUG + i * PLUG_FIELDS;
        own[REACHED] = plug->reached;
        own[INPUTS] = plug->inputs;
        own[OTHERS_READY] = plug->others_ready;
        own[SIGNALS] = plug->signals;
    }
}

static bool is_within(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}

bool gba_cable_check(const int64_t fields[GBA_CABLE_FIELDS], unsigned count) {
    Time now = fields[MET_AT];
    if (!is_within(now, 0, (Time)1 << LATEST_TIME_BITS))
        return false;
    Time latest = now + LARGEST_LEAD;
    bool valid = is_within(fields[MEETS_AT], now, latest) &&
                 is_within(fields[BUSY_UNTIL], 0, latest) &&
                 is_within(fields[CHANGED_AT], 0, now) && is_within(fields[FRAME_COUNT], 0, now) &&
                 (fields[FRAME_END] == -1 || is_within(fields[FRAME_END], now, latest));
    for (unsigned i = 0; i < count; i++) {
        const int64_t *own = fields + FIRST_PLUG + i * PLUG_FIELDS;
        valid = valid && is_within(own[REACHED], i ? now - GBA_LINE_CYCLES : now, latest) &&
                is_within(own[INPUTS], 0, ALL_PINS) && is_within(own[OTHERS_READY], 0, 1) &&
                is_within(own[SIGNALS], 0, UINT8_MAX);
    }
    return valid;
}

void gba_cable_load(GbaCable *cable, const int64_t fields[GBA_CABLE_FIELDS]) {
    cable->met_at = fields[MET_AT];
    cable->meets_at = fields[MEETS_AT];
    cable->changed_at = fields[CHANGED_AT];
    cable->busy_until = fields[BUSY_UNTIL];
    cable->frame_end = fields[FRAME_END] < 0 ? NEVER : fields[FRAME_END];
    cable->frame_count = (u64)fields[FRAME_COUNT];
    for (unsigned i = 0; i < cable->count; i++) {
        Plug *plug = &cable->plugs[i];
        const int64_t *own = fields + FIRST_PLUG + i * PLUG_FIELDS;
        plug->reached = own[REACHED];
        plug->inputs = (u8)own[INPUTS];
        plug->others_ready = (u8)own[OTHERS_READY];
        plug->signals = (u8)own[SIGNALS];
        plug_machine_replaced(plug);
    }
    while (cable->transfer_count > cable->first_transfer &&
           (Time)gba_cable_transfer(cable, cable->transfer_count - 1)->cycle > cable->met_at)
        cable->transfer_count--;
}
