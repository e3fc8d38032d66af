/* Profiles: every cycle goes to one instruction and one node of the call tree, or to DMA or a halt.
 * An instruction's cycles last from its beginning to that of the next. */
#include <stdlib.h>

#include "core/cpu/alu.h"
#include "core/debug/watch.h"
#include "core/trace/calls.h"

enum { SITE_PAGE_SIZE = 0x400, REFILL_CYCLES = 2 };

typedef enum { MULTIPLIES_NOT, MULTIPLIES_UNSIGNED, MULTIPLIES_SIGNED } Multiplies;

/* An address at which code has run. */
typedef struct {
    u64 count, cycles, least_cycles;
    u32 function;   /* by the symbols, or 0 */
    u8 busy_cycles; /* its accesses and internal cycles without wait states, if it passes */
    u8 multiplies;
    u16 known; /* the epoch in which the two above were worked out */
    /* The steps that began here and are not in any `count`, by their `plain`. Those with plain
     * instructions all have this `row_form`: twice their `plain_cycles`, plus 1 in Thumb state. */
    u32 row_form;
    u64 rows[TRACE_LONGEST_ROW + 1];
} Site;

typedef struct {
    GbaTracer tracer;
    const Gba *gba;
    GbaFunctionSpan *spans;
    size_t span_count;
    HashTable pages; /* arrays of sites, by their first address */
    u32 page_address;
    Site *page;
    Site spare;
    u16 epoch; /* code in RAM may be replaced, so it is decoded anew in each frame */
    Calls calls;
    bool started;

    /* The instruction under way, and the time up to which all is accounted for. */
    Site *site;
    u32 node, least_cycles, began, time;

    u64 halted, dma, cycles;
    u64 halted_before, cycles_before; /* this frame */
    GbaTable frames;
} Profile;

/* ---- Sites ---- */

static u32 function_at(const Profile *profile, u32 place) {
    size_t low = 0, high = profile->span_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (profile->spans[middle].start <= place)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? profile->spans[low - 1].function : 0;
}

NOINLINE static Site *site_in_other_page(Profile *profile, u32 address) {
    /* A crashed program may roam the empty bus past the ROM, whose sites would take 1.5 GiB. So
     * all of that shares one page. */
    u32 first = trace_place(address),
        past_rom = ROM_BASE + profile->gba->rom_size + SITE_PAGE_SIZE - 1;
    first = (area_is_rom(first >> 24) ? MIN(first, past_rom) : first) & ~(SITE_PAGE_SIZE - 1u);
    u64 *slot = hash_value(&profile->pages, first);
    if (slot && !*slot) {
        Site *sites = calloc(SITE_PAGE_SIZE / 2, sizeof *sites);
        for (u32 i = 0; sites && i < SITE_PAGE_SIZE / 2; i++)
            sites[i].function = function_at(profile, first + 2 * i);
        *slot = (uintptr_t)sites;
    }
    if (!slot || !*slot) {
        profile->tracer.failed = true;
        return &profile->spare;
    }
    profile->page = (Site *)(uintptr_t)*slot;
    profile->page_address = address & ~(SITE_PAGE_SIZE - 1u);
    return &profile->page[address % SITE_PAGE_SIZE / 2];
}

ALWAYS_INLINE Site *site_at(Profile *profile, u32 address) {
    u32 offset = address - profile->page_address;
    return LIKELY(offset < SITE_PAGE_SIZE) ? &profile->page[offset / 2]
                                           : site_in_other_page(profile, address);
}

/* The ARM7TDMI's data sheet, "Instruction Cycle Timings", less the fetches. */
static unsigned busy_cycles(const Instruction *instruction) {
    switch (instruction->form) {
    case FORM_ALU: return instruction->operand == OPERAND_REGISTER_SHIFT;
    case FORM_MULTIPLY: return instruction->accumulates;
    case FORM_MULTIPLY_LONG: return 1u + instruction->accumulates;
    case FORM_LOAD: return 2;
    case FORM_STORE: return 1;
    case FORM_SWAP: return 3;
    case FORM_LOAD_MULTIPLE: return MAX(count_bits(instruction->immediate), 1) + 1;
    case FORM_STORE_MULTIPLE: return MAX(count_bits(instruction->immediate), 1);
    default: return 0;
    }
}

enum { KNOWN_FOR_GOOD = UINT16_MAX };

NOINLINE static void learn(Profile *profile, Gba *gba, Site *site, u32 address) {
    Instruction instruction;
    decode(debug_peek(gba, address & ~1u, trace_opcode_size(address)), address & 1, &instruction);
    if (instruction.condition == IF_NEVER) /* the fast path has it pass, and do nothing */
        instruction.form = FORM_UNDEFINED;
    bool multiplies = instruction.form == FORM_MULTIPLY || instruction.form == FORM_MULTIPLY_LONG;
    site->busy_cycles = (u8)busy_cycles(&instruction);
    site->multiplies = (u8)(multiplies ? MULTIPLIES_UNSIGNED + instruction.is_signed : 0);
    site->known = area_is_ram(bus_area(address)) ? profile->epoch : KNOWN_FOR_GOOD;
}

ALWAYS_INLINE u32 least_cycles_of(const Site *site, const Step *step) {
    u32 cycles = 1 + (site->busy_cycles & (0u - step->passes));
    if (UNLIKELY(site->multiplies) && step->passes)
        cycles += multiply_cycles(step->multiplier, site->multiplies == MULTIPLIES_SIGNED);
    return cycles;
}

/* ---- Accounts ---- */

ALWAYS_INLINE void charge(Profile *profile, Site *site, u64 cycles, u64 least_cycles) {
    CallNode *node = &profile->calls.nodes[profile->node];
    site->cycles += cycles;
    site->least_cycles += least_cycles;
    node->cycles += cycles;
    node->least_cycles += least_cycles;
    profile->cycles += cycles;
}

static void settle(Profile *profile, u32 time) {
    charge(profile, profile->site, time - profile->time, 0);
    profile->time = time;
}

ALWAYS_INLINE void follow_function(Profile *profile, const Site *site, u32 address) {
    if (UNLIKELY(site->function != profile->calls.top->function) && site->function)
        calls_cross_into(&profile->calls, site->function, trace_place(address));
    profile->node = profile->calls.top->node;
}

static void begin_one(Profile *profile, Gba *gba, const Step *step) {
    Site *site = site_at(profile, step->address);
    if (site->known < profile->epoch)
        learn(profile, gba, site, step->address);
    if (step->time != profile->began) {
        charge(profile, profile->site, step->time - profile->time, profile->least_cycles);
        profile->began = profile->time = step->time;
        profile->site = site;
        site->count++;
        follow_function(profile, site, step->address);
    }
    profile->least_cycles = least_cycles_of(site, step);
}

static void begin_instruction(Profile *profile, Gba *gba, const Step *step) {
    Step one = *step;
    Site *first = site_at(profile, step->address);
    if (step->plain && !first->row_form)
        first->row_form = 2u * step->plain_cycles + (step->address & 1);
    for (unsigned i = 0; i <= step->plain; i++) {
        begin_one(profile, gba, &one);
        one.address += trace_opcode_size(one.address);
        one.time += step->plain_cycles;
    }
}

/* Does as begin_instruction for as long as the code stays in one function and one page, with all
 * that changes in registers. A row of plain instructions is only counted at its start. Returns
 * the first step that it leaves. */
static const Step *follow_usual(Profile *profile, const Step *step, const Step *end) {
    Site *site = profile->site, *page = profile->page;
    u32 page_address = profile->page_address, function = site->function, epoch = profile->epoch;
    u32 time = profile->time, least_cycles = profile->least_cycles, least_sum = 0;
    if (time != profile->began || profile->node != profile->calls.top->node)
        return step;
    for (; step < end; step++) {
        if (step->kind != STEP_INSTRUCTION) {
            if (step->kind != STEP_JUMP || !calls_is_local(&profile->calls, step, function))
                break;
            least_cycles += REFILL_CYCLES;
            continue;
        }
        u32 offset = step->address - page_address, cycles = step->time - time;
        u32 plain = step->plain, thumb = offset & 1, length = 2 * plain >> thumb;
        if (UNLIKELY(offset + (u64)2 * length >= SITE_PAGE_SIZE))
            break;
        Site *first = &page[offset / 2], *next = first + length;
        if (UNLIKELY(first->function != function || next->function != function ||
                     next->known < epoch || !cycles))
            break;
        if (UNLIKELY((plain != 0) & (first->row_form != 2u * step->plain_cycles + thumb)))
            break;
        site->cycles += cycles;
        site->least_cycles += least_cycles;
        least_sum += least_cycles + plain;
        first->rows[plain]++;
        time = step->time + plain * step->plain_cycles;
        site = next;
        least_cycles = least_cycles_of(site, step);
    }
    charge(profile, &profile->spare, time - profile->time, least_sum);
    profile->began = profile->time = time;
    profile->site = site;
    profile->least_cycles = least_cycles;
    return step;
}

/* The turn's last instruction is still under way, and ends where the first one began again. */
static void repeat(Profile *profile, const Step *first, const Step *skip) {
    Site *site = &profile->spare;
    u32 began = first->time, least_cycles = 0;
    for (const Step *step = first; step <= skip; step++) {
        if (step->kind == STEP_JUMP)
            least_cycles += REFILL_CYCLES;
        if (step->kind != STEP_INSTRUCTION && step != skip)
            continue;
        u32 time = step == skip ? first->time + skip->size : step->time;
        charge(profile, site, (u64)(time - began) * skip->turns, (u64)least_cycles * skip->turns);
        if (step == skip)
            break;
        site = site_at(profile, step->address);
        site->count += skip->turns;
        least_cycles = least_cycles_of(site, step);
        began = time;
    }
    profile->time += skip->turns * skip->size;
}

static void end_frame(Profile *profile) {
    TABLE_ADD_ROW(&profile->frames, profile->cycles - profile->cycles_before,
                  profile->halted - profile->halted_before);
    profile->cycles_before = profile->cycles;
    profile->halted_before = profile->halted;
    profile->epoch = MIN(profile->epoch + 1, KNOWN_FOR_GOOD);
}

static void restart(Profile *profile, const Step *step) {
    if (profile->started)
        calls_restart(&profile->calls, NULL, 0);
    profile->started = true;
    profile->site = site_at(profile, step->address);
    profile->node = profile->calls.top->node;
    if (profile->site->function && trace_place(step->address) != profile->site->function)
        follow_function(profile, profile->site, step->address);
    profile->time = step->time;
    profile->began = step->time - 1;
    profile->least_cycles = 0;
}

NOINLINE static void follow_rare(Profile *profile, Gba *gba, const Step *steps, const Step *step) {
    switch (step->kind) {
    case STEP_INTERRUPT: /* its entry costs the vector a fetch and a refill */
        charge(profile, profile->site, step->time - profile->time, profile->least_cycles);
        profile->time = step->time;
        calls_interrupt(&profile->calls, step);
        profile->site = site_at(profile, VECTOR_IRQ);
        profile->node = profile->calls.top->node;
        profile->least_cycles = 1 + REFILL_CYCLES;
        break;
    case STEP_REPEAT: repeat(profile, trace_turn_start(steps, step), step); break;
    case STEP_DMA:
    case STEP_HALT:
        settle(profile, step->time);
        *(step->kind == STEP_DMA ? &profile->dma : &profile->halted) += step->size;
        profile->cycles += step->size;
        profile->time += step->size;
        break;
    case STEP_REST:
    case STEP_FRAME:
        if (step->passes) /* it counts once it is about to execute, as for a watch */
            begin_instruction(profile, gba, step);
        settle(profile, step->time);
        if (step->kind == STEP_FRAME)
            end_frame(profile);
        break;
    case STEP_RESTART: restart(profile, step); break;
    default: break;
    }
}

static void follow(GbaTracer *tracer, Gba *gba, const Step *steps, const Step *end) {
    Profile *profile = (Profile *)tracer;
    for (const Step *step = steps; step < end;) {
        if (step->kind == STEP_INSTRUCTION) {
            begin_instruction(profile, gba, step);
            step = follow_usual(profile, step + 1, end);
            continue;
        }
        if (step->kind == STEP_JUMP) {
            profile->least_cycles += REFILL_CYCLES;
            calls_jump(&profile->calls, gba, step, site_at(profile, step->target)->function);
        } else {
            follow_rare(profile, gba, steps, step);
        }
        step++;
    }
    tracer->failed |= profile->calls.failed;
}

/* ---- Life ---- */

static void read_page(GbaTable *table, u64 address, const Site *sites) {
    struct {
        u64 count, plain, cycles;
    } more[SITE_PAGE_SIZE / 2] = {0};
    for (u32 n = 0; n < SITE_PAGE_SIZE / 2; n++) {
        const Site *site = &sites[n];
        u32 stride = site->row_form & 1 ? 1 : 2;
        for (u32 plain = 0; plain <= TRACE_LONGEST_ROW; plain++) {
            u64 times = site->rows[plain];
            for (u32 i = 0; times && i <= plain; i++) {
                more[n + i * stride].count += times;
                more[n + i * stride].plain += i < plain ? times : 0;
                more[n + i * stride].cycles += i < plain ? times * (site->row_form / 2) : 0;
            }
        }
        if (site->count || site->cycles || more[n].count)
            TABLE_ADD_ROW(table, address + 2 * n, site->count + more[n].count,
                          site->cycles + more[n].cycles, site->least_cycles + more[n].plain);
    }
}

static void read_results(GbaTracer *tracer, GbaTable *tables) {
    const Profile *profile = (Profile *)tracer;
    for (u32 i = 0; i < profile->calls.node_count; i++) {
        const CallNode *node = &profile->calls.nodes[i];
        TABLE_ADD_ROW(&tables[0], node->parent, node->function, node->calls, node->cycles,
                      node->least_cycles);
    }
    for (size_t i = 0; profile->pages.slots && i <= profile->pages.mask; i++) {
        const HashSlot *page = &profile->pages.slots[i];
        const Site *sites = (const Site *)(uintptr_t)page->value;
        if (sites)
            read_page(&tables[1], page->key, sites);
    }
    table_copy(&tables[2], &profile->frames);
    TABLE_ADD_ROW(&tables[3], profile->halted, profile->dma);
}

static void release(GbaTracer *tracer) {
    Profile *profile = (Profile *)tracer;
    for (size_t i = 0; profile->pages.slots && i <= profile->pages.mask; i++)
        free((Site *)(uintptr_t)profile->pages.slots[i].value);
    free(profile->pages.slots);
    free(profile->spans);
    free(profile->frames.cells);
    calls_free(&profile->calls);
}

GbaTracer *gba_trace_profile(Gba *gba, const GbaFunctionSpan *spans, size_t span_count,
                             const GbaActivation *stack, size_t depth) {
    Profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    profile->tracer = (GbaTracer){
        .needs = TRACE_INSTRUCTIONS, .follow = follow, .read = read_results, .release = release};
    profile->gba = gba;
    profile->epoch = 1;
    profile->spans = calloc(span_count + 1, sizeof *spans);
    profile->tracer.failed = !calls_init(&profile->calls) || !profile->spans;
    if (!profile->tracer.failed) {
        memcpy(profile->spans, spans, span_count * sizeof *spans);
        profile->span_count = span_count;
        calls_restart(&profile->calls, stack, depth);
        site_in_other_page(profile, 0);
    }
    return trace_add(gba, &profile->tracer);
}
