/* Any bytes as a cartridge, under any choice of tracers. Tracing must change no state, must
 * account for every cycle, and must give the same results in one run of the exact stepper as in
 * many short ones with shortcuts. */
#include "fuzz.h"

enum { PROFILE, COVERAGE, INSTRUCTIONS, TIMELINE, TRACERS, ORIGINS = TRACERS, UNINITIALISED };
enum { ROM = 0x08000000, SPANS = 24, SAMPLE_SIZE = 0x400, LONGEST_PATH = 8 };
enum { NODE_COLUMNS = 5, MOMENT_COLUMNS = 8, HOP_COLUMNS = 10 };

/* What happens between the two spells of running. */
typedef enum { NOTHING, LOOKAHEAD, LOAD, RESET, INTERLUDES } Interlude;

typedef struct {
    unsigned early, late; /* the tracers that begin before each spell, as bits */
    Interlude interlude;
    uint32_t slice; /* cycles, after which a run is broken off */
    uint32_t seed;  /* for the symbols */
} Plan;

typedef struct {
    Gba *gba;
    GbaTracer *tracers[TRACERS];
    GbaWatch *uninitialised;
    uint64_t profiled; /* cycles */
} Traced;

/* Functions of any length, with gaps, in the places where the seeds have their code. */
static GbaTracer *begin_profile(Gba *gba, uint32_t seed) {
    static const uint32_t STARTS[] = {0x02000000, 0x03000000, ROM};
    GbaFunctionSpan spans[SPANS];
    for (uint32_t i = 0, each = SPANS / COUNT_OF(STARTS); i < SPANS; i++) {
        uint32_t chance = scramble(seed + i);
        uint32_t start = i % each ? spans[i - 1].start + 2 + 2 * (chance % 200) : STARTS[i / each];
        spans[i] = (GbaFunctionSpan){start, chance >> 30 ? start : 0};
    }
    GbaActivation caller = {ROM, ROM + 2 * (seed % 256), 0x03007F00, 0x1F};
    return gba_trace_profile(gba, spans, seed ? SPANS : 0, &caller, seed % 2);
}

static void begin(Traced *traced, unsigned chosen, uint32_t seed) {
    Gba *gba = traced->gba;
    if (chosen >> PROFILE & 1)
        REQUIRE(traced->tracers[PROFILE] = begin_profile(gba, seed));
    if (chosen >> COVERAGE & 1)
        REQUIRE(traced->tracers[COVERAGE] = gba_trace_coverage(gba));
    if (chosen >> INSTRUCTIONS & 1)
        REQUIRE(traced->tracers[INSTRUCTIONS] = gba_trace_instructions(gba));
    if (chosen >> TIMELINE & 1)
        REQUIRE(traced->tracers[TIMELINE] = gba_trace_timeline(gba));
    if (chosen >> ORIGINS & 1)
        REQUIRE(gba_origins_begin(gba));
    if (chosen >> UNINITIALISED & 1) {
        GbaTrigger trigger = {.kind = GBA_TRIGGER_FAULT, .value = 1 << GBA_FAULT_UNINITIALISED};
        traced->uninitialised = gba_watch_new(&trigger, 0, 4, NULL);
        REQUIRE(gba_watch_arm(traced->uninitialised, gba));
    }
}

static void run_for(Traced *traced, uint32_t cycles, uint32_t slice) {
    uint64_t began = gba_cycles(traced->gba), end = began + cycles;
    for (uint64_t stop = began + slice; slice && stop < end; stop += slice)
        run_to(traced->gba, stop);
    run_to(traced->gba, end);
    if (traced->tracers[PROFILE])
        traced->profiled += gba_cycles(traced->gba) - began;
}

static void take_interlude(Traced *traced, const Plan *plan) {
    if (plan->interlude == RESET) {
        gba_reset(traced->gba);
    } else if (plan->interlude != NOTHING) {
        GbaSnapshot *snapshot = gba_snapshot_take(traced->gba, NULL);
        if (plan->interlude == LOOKAHEAD)
            gba_shadows_set_aside(traced->gba, 0);
        run_for(traced, 2000, plan->slice);
        gba_snapshot_restore(traced->gba, snapshot);
        gba_shadows_take_back(traced->gba, 0);
        gba_snapshot_free(snapshot);
    }
}

static Traced play(const Guest *guest, unsigned shortcuts, Plan plan) {
    Traced traced = {.gba = guest_start(guest, shortcuts)};
    begin(&traced, plan.early, plan.seed);
    run_for(&traced, guest->cycles[0], plan.slice);
    take_interlude(&traced, &plan);
    begin(&traced, plan.late & ~plan.early, plan.seed);
    run_for(&traced, guest->cycles[1], plan.slice);
    return traced;
}

static void free_tables(GbaTable *tables, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(tables[i].cells);
}

static uint64_t column_sum(const GbaTable *table, size_t column, size_t columns) {
    uint64_t sum = 0;
    for (size_t i = column; i < table->count; i += columns)
        sum += table->cells[i];
    return sum;
}

/* A hash of the first `used` cells of each row, which does not depend on the rows' order. */
static uint32_t rows_hash(const GbaTable *table, size_t columns, size_t used) {
    uint32_t sum = 0;
    for (size_t row = 0; row < table->count; row += columns) {
        uint32_t hash = 1;
        for (size_t i = 0; i < used; i++)
            hash = scramble(hash + (uint32_t)table->cells[row + i]);
        sum += hash;
    }
    return sum;
}

/* A halt or a DMA may come in several rows. */
static uint64_t time_spent(const GbaTable *moments, GbaMomentKind kind) {
    uint64_t sum = 0;
    for (size_t row = 0; row < moments->count; row += MOMENT_COLUMNS)
        if (moments->cells[row] == kind)
            sum += moments->cells[row + 2] - moments->cells[row + 1];
    return sum;
}

static bool are_equal(const GbaTable *first, const GbaTable *second) {
    return first->count == second->count &&
           (!first->count || !memcmp(first->cells, second->cells, first->count * sizeof(uint64_t)));
}

static void require_every_cycle(const GbaTable *profile, uint64_t cycles) {
    uint64_t paused = column_sum(&profile[3], 0, 1);
    REQUIRE(column_sum(&profile[0], 3, NODE_COLUMNS) + paused == cycles);
    REQUIRE(column_sum(&profile[1], 2, 4) + paused == cycles);
    for (size_t node = 1; node < profile[0].count / NODE_COLUMNS; node++)
        REQUIRE(profile[0].cells[node * NODE_COLUMNS] < node);
}

static void require_same_results(const Traced *exact, const Traced *fast, unsigned kind) {
    GbaTable expected[GBA_TRACER_TABLES], found[GBA_TRACER_TABLES];
    REQUIRE(gba_tracer_read(exact->tracers[kind], expected));
    REQUIRE(gba_tracer_read(fast->tracers[kind], found));
    if (kind == PROFILE) {
        require_every_cycle(expected, exact->profiled);
        require_every_cycle(found, fast->profiled);
        /* The least cycles are left out: they are estimates where code changes within a frame. */
        REQUIRE(rows_hash(&expected[1], 4, 3) == rows_hash(&found[1], 4, 3));
        REQUIRE(rows_hash(&expected[0], NODE_COLUMNS, 4) == rows_hash(&found[0], NODE_COLUMNS, 4));
        REQUIRE(are_equal(&expected[2], &found[2]) && are_equal(&expected[3], &found[3]));
    } else if (kind == COVERAGE) {
        REQUIRE(rows_hash(&expected[0], 4, 4) == rows_hash(&found[0], 4, 4));
        REQUIRE(are_equal(&expected[1], &found[1]));
    } else if (kind == TIMELINE) {
        for (GbaMomentKind moment = GBA_MOMENT_HALT; moment <= GBA_MOMENT_WRITE; moment++)
            REQUIRE(time_spent(&expected[0], moment) == time_spent(&found[0], moment));
    } else {
        REQUIRE(are_equal(&expected[0], &found[0]));
    }
    free_tables(expected, GBA_TRACER_TABLES);
    free_tables(found, GBA_TRACER_TABLES);
}

/* Paths are short and lead back, and what is said to be of the ROM lies in it. */
static void require_sound_origins(Gba *gba, uint32_t address, const GbaTable tables[2]) {
    for (size_t i = 0; i < tables[0].count / 2; i++) {
        uint64_t place = tables[0].cells[2 * i], details = tables[0].cells[2 * i + 1];
        if (details >> 16 == GBA_ORIGIN_UNKNOWN)
            continue;
        unsigned length = 0;
        for (uint64_t hop = place >> 32; hop; hop = tables[1].cells[(hop - 1) * HOP_COLUMNS])
            REQUIRE(hop <= tables[1].count / HOP_COLUMNS && ++length <= LONGEST_PATH);
        uint8_t byte;
        REQUIRE(details >> 8 & 0xFF);
        REQUIRE(gba_peek(gba, address + (uint32_t)i, &byte, 1) && byte == (uint8_t)details);
        GbaRegion source = gba_locate(gba, (uint32_t)place).region;
        if (details >> 16 == GBA_ORIGIN_ROM) /* a multiboot image is in EWRAM */
            REQUIRE(source == GBA_REGION_ROM || source == GBA_REGION_EWRAM);
    }
}

static void require_same_origins(Gba *exact, Gba *fast, uint32_t address) {
    GbaTable expected[2], found[2];
    REQUIRE(gba_origins_read(exact, address, SAMPLE_SIZE, expected));
    REQUIRE(gba_origins_read(fast, address, SAMPLE_SIZE, found));
    REQUIRE(are_equal(&expected[0], &found[0]) && are_equal(&expected[1], &found[1]));
    require_sound_origins(fast, address, found);
    free_tables(expected, 2);
    free_tables(found, 2);
}

static void finish(Traced *traced, bool frees_tracers) {
    for (unsigned kind = 0; frees_tracers && kind < TRACERS; kind++)
        if (traced->tracers[kind])
            gba_tracer_free(traced->gba, traced->tracers[kind]);
    if (frees_tracers)
        gba_origins_end(traced->gba);
    gba_free(traced->gba);
    if (traced->uninitialised)
        gba_watch_free(traced->uninitialised);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* The starts of the memories, where the seeds keep their data, and the stacks. */
    static const uint32_t SAMPLED[] = {0x02000000, 0x03000000, 0x03007C00,
                                       0x05000000, 0x06000000, 0x07000000};
    Input input = {data, size};
    Plan plan;
    plan.early = (unsigned)take(&input, 1);
    plan.late = (unsigned)take(&input, 1);
    plan.interlude = take(&input, 1) % INTERLUDES;
    plan.slice = 97 * (uint32_t)take(&input, 1);
    plan.seed = (uint32_t)take(&input, 2);
    Guest guest = guest_take(&input);

    Traced plain = play(&guest, guest.shortcuts, (Plan){.interlude = plan.interlude});
    Traced fast = play(&guest, guest.shortcuts, plan);
    plan.slice = 0;
    Traced exact = play(&guest, 0, plan);
    require_equal(plain.gba, exact.gba);
    require_equal(plain.gba, fast.gba);
    for (unsigned kind = 0; kind < TRACERS; kind++)
        if (exact.tracers[kind])
            require_same_results(&exact, &fast, kind);
    if (exact.uninitialised)
        REQUIRE(gba_watch_count(exact.uninitialised) == gba_watch_count(fast.uninitialised));
    for (size_t i = 0; gba_origins_are_tracked(fast.gba) && i < COUNT_OF(SAMPLED); i++)
        require_same_origins(exact.gba, fast.gba, SAMPLED[i]);

    finish(&plain, false);
    finish(&exact, false);
    finish(&fast, true);
    gba_image_free(guest.rom);
    return 0;
}
