/* The loads and stores of many turns. */
#include "core/cpu/fast/direct_access.h"
#include "core/cpu/fast/loops/turns.h"

enum { LONGEST_STRIDE = 1 << 12 }; /* so that no sum of strides overflows */

/* ---- Where ---- */

static bool can_store(const Gba *gba, u32 low, u32 bytes) {
    size_t unit;
    if (!is_direct(&gba->fast.writes, low, 1, bytes, &unit))
        return false;
    unsigned marks = 0;
    for (size_t word = unit / 4, last = (unit + bytes - 1) / 4; word <= last; word += 8)
        marks |= are_marked(gba, word, (unsigned)MIN(8, last + 1 - word), SLOWS_STORES);
    return !marks;
}

/* NULL unless all these bytes are plain memory, and those of the cartridge lie in one burst. */
static u8 *plain_bytes(Gba *gba, const LoopCost *cost, u32 low, u32 bytes) {
    size_t unit;
    if (cost->kind == COST_STORE && low >> 24 == AREA_VRAM)
        return cost->size > 1 && low - VRAM_BASE + bytes <= gba->fast.vram_size
                   ? gba->hw.vram + (low - VRAM_BASE)
                   : NULL;
    if (cost->kind == COST_STORE)
        return can_store(gba, low, bytes) ? gba->hw.ram + ram_offset(low) : NULL;
    if (!is_direct(&gba->fast.reads, low, 1, bytes, &unit) || low >> 24 == AREA_IO ||
        (cost->count > 1 && low % ROM_BURST + bytes > ROM_BURST))
        return NULL;
    return (u8 *)gba->fast.read_bytes[low >> 24] + unit;
}

static bool find_reach(Turns *turns, unsigned index) {
    const LoopCost *cost = &turns->plan->costs[index];
    u32 start = turns->linears.starts[cost->value.index];
    i64 stride = (i32)turns->linears.strides[cost->value.index],
        span = stride * (i64)(turns->count - 1);
    i64 pace = stride < 0 ? -stride : stride;
    if ((start | (u32)stride) % cost->size || pace > LONGEST_STRIDE ||
        (cost->kind == COST_STORE && cost->count > 1 && pace < 4 * cost->count))
        return false;
    u32 below = span < 0 ? (u32)-span : 0;
    u32 bytes = (u32)(pace * (i64)(turns->count - 1)) + cost->size * cost->count;
    u8 *low = plain_bytes(turns->gba, cost, start - below, bytes);
    if (!low)
        return false;
    turns->reaches[index] = (Reach){low + below, stride, low, low + bytes, start >> 24};
    turns->stored_areas |= (u32)(cost->kind == COST_STORE) << (start >> 24);
    return true;
}

bool find_reaches(Turns *turns) {
    const LoopPlan *plan = turns->plan;
    turns->stored_areas = 0;
    for (u32 costs = plan->load_costs | plan->store_costs; costs; costs &= costs - 1)
        if (!plan->costs[lowest_bit(costs)].value.is_column &&
            !find_reach(turns, lowest_bit(costs)))
            return false;
    return true;
}

static bool overlap(const Reach *a, const Reach *b) {
    return (uintptr_t)a->low < (uintptr_t)b->end && (uintptr_t)b->low < (uintptr_t)a->end;
}

/* All of a load happens before any store, and all of a store before a later one. That is wrong if
 * the program would have made the access number `early` after the store number `late`, at the same
 * place. Two that move up together are safe if `early` is past the store by then. */
static bool is_in_order(const Turns *turns, unsigned early, unsigned late) {
    const Reach *access = &turns->reaches[early], *store = &turns->reaches[late];
    const LoopCost *cost = &turns->plan->costs[late];
    return !overlap(access, store) ||
           (store->stride > 0 && access->stride == store->stride &&
            access->first - store->first + (early < late ? store->stride : 0) >=
                cost->size * cost->count);
}

bool keeps_order(const Turns *turns) {
    const LoopPlan *plan = turns->plan;
    for (u32 stores = plan->store_costs; stores; stores &= stores - 1) {
        unsigned late = lowest_bit(stores);
        for (u32 others = plan->load_costs | (plan->store_costs & ((1u << late) - 1)); others;
             others &= others - 1)
            if (!is_in_order(turns, lowest_bit(others), late))
                return false;
    }
    return true;
}

/* ---- Loads and stores ---- */

#define FOR_EACH_SIZE(cost, statement)                                                             \
    if ((cost)->size == 4) {                                                                       \
        enum { size = 4 };                                                                         \
        statement;                                                                                 \
    } else if ((cost)->size == 2) {                                                                \
        enum { size = 2 };                                                                         \
        statement;                                                                                 \
    } else {                                                                                       \
        enum { size = 1 };                                                                         \
        statement;                                                                                 \
    }

static void extend_signs(const Turns *turns, const LoopCost *cost, u32 *to) {
    for (size_t i = 0; cost->is_signed && i < turns->count; i++)
        to[i] = loaded_value(to[i], 0, cost->size, true);
}

void load_column(const Turns *turns, LoopStep step, u32 *restrict to) {
    const LoopCost *cost = &turns->plan->costs[step.a];
    const Reach *reach = &turns->reaches[step.a];
    const u8 *from = reach->first + 4 * step.b;
    i64 stride = reach->stride, count = (i64)turns->count;
    memset(to + turns->height - GROUP, 0, GROUP * sizeof *to);
    FOR_EACH_SIZE(cost, BY_FOURS for (i64 i = 0; i < count; i++, from += stride) to[i] =
                            load_sized(from, size))
    extend_signs(turns, cost, to);
}

bool gather_column(Turns *turns, LoopStep step, u32 *restrict to) {
    const LoopCost *cost = &turns->plan->costs[step.a];
    const u32 *addresses = turns->columns + cost->value.index * turns->height;
    const DirectMap *map = &turns->gba->fast.reads;
    unsigned area = addresses[0] >> 24;
    if (area >= AREA_COUNT || area == AREA_IO)
        return false;
    u8 *memory = (u8 *)turns->gba->fast.read_bytes[area];
    size_t count = turns->count;
    u32 base = map->base[area], units = map->units[cost->size / 2][area];
    memset(to + turns->height - GROUP, 0, GROUP * sizeof *to);
    FOR_EACH_SIZE(
        cost, BY_FOURS for (size_t i = 0; i < count; i++) {
            size_t unit = rotate_right(addresses[i] - base, size / 2);
            if (UNLIKELY(unit >= units))
                return false;
            to[i] = load_sized(memory + size * unit, size);
        })
    extend_signs(turns, cost, to);
    /* Only a store to the same area needs to know which bytes these were. */
    u32 low = addresses[0], high = low;
    for (size_t i = 0; bits(turns->stored_areas, area, 1) && i < count; i++) {
        low = MIN(low, addresses[i]);
        high = MAX(high, addresses[i]);
    }
    turns->reaches[step.a] = (Reach){
        .low = memory + (low - base), .end = memory + (high - base) + cost->size, .area = area};
    return true;
}

/* True if it has changed VRAM. */
static bool store_column(const Turns *turns, LoopStore store) {
    const LoopCost *cost = &turns->plan->costs[store.cost];
    const Reach *reach = &turns->reaches[store.cost];
    const u32 *values = turns->columns + store.column * turns->height;
    u8 *to = reach->first + 4 * store.word;
    i64 stride = reach->stride, count = (i64)turns->count;
    u32 changes = 0;
    for (i64 i = 0; reach->area == AREA_VRAM && !changes && i < count; i++)
        changes = load_sized(to + i * stride, cost->size) ^ lane_of(values[i], 0, cost->size);
    FOR_EACH_SIZE(cost, BY_FOURS for (i64 i = 0; i < count; i++, to += stride)
                            store_sized(to, values[i], size))
    return changes;
}

/* Call before the last turn's stores. False if the memory has stayed as it was. */
static bool copy_skipped(const Reach *from, const Reach *to) {
    size_t bytes = (size_t)(to->first - to->low);
    bool changes = to->area != AREA_VRAM || memcmp(to->low, from->low, bytes);
    memmove(to->low, from->low, bytes);
    return changes;
}

/* Call after them. */
static bool fill_skipped(const Reach *to) {
    size_t bytes = (size_t)(to->first - to->low), done = (size_t)to->stride;
    if (to->area == AREA_VRAM && !memcmp(to->low, to->low + done, bytes))
        return false;
    memcpy(to->low, to->first, done);
    for (; done < bytes; done *= 2)
        memcpy(to->low + done, to->low, MIN(done, bytes - done));
    return true;
}

void store_turns(const Turns *turns, bool skipped) {
    const LoopPlan *plan = turns->plan;
    Gba *gba = turns->gba;
    const Reach *reaches = turns->reaches;
    bool changes = skipped && plan->load_costs && copy_skipped(&reaches[0], &reaches[1]);
    for (unsigned i = 0; i < plan->store_count; i++)
        changes |= store_column(turns, plan->stores[i]);
    changes |= skipped && !plan->load_costs && fill_skipped(&reaches[0]);
    for (u32 stores = changes ? plan->store_costs : 0; stores; stores &= stores - 1) {
        const Reach *reach = &reaches[lowest_bit(stores)];
        if (reach->area == AREA_VRAM)
            ppu_memory_written(&gba->renderer,
                               (Route){GBA_REGION_VRAM, (u32)(reach->low - gba->hw.vram)},
                               (u32)(reach->end - reach->low));
    }
}
