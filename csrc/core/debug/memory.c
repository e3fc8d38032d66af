/* The triggers on memory: Read, Write and Equals. */
#include "core/cpu/alu.h"
#include "core/debug/watch.h"

/* An access, which lies within one aligned word. */
typedef struct {
    u32 first, last;   /* outside any mirror */
    u32 before, after; /* the whole word */
    unsigned source;
    GbaAccess own; /* as its master made it */
} Access;

u32 debug_canonical(const Gba *gba, u32 address) {
    GbaLocation at = gba_locate(gba, address);
    return at.region == GBA_REGION_NONE ? address : at.canonical;
}

u32 debug_peek(Gba *gba, u32 address, unsigned size) {
    u32 value = 0;
    gba_peek(gba, address, &value, size);
    return value;
}

static u32 byte_mask(unsigned size) {
    return ~0u >> (32 - 8 * size);
}

/* The bytes from `first` to `last`, out of the aligned word that holds them. */
static u32 bytes_of(u32 word, u32 first, u32 last) {
    return word >> 8 * (first & 3) & byte_mask(last - first + 1);
}

static Access make_access(const Gba *gba, u32 address, unsigned size, u32 value, unsigned master) {
    GbaAccess own = {.address = address, .value = value, .size = (u8)size};
    if (bus_area(address) >= AREA_SAVE) { /* the save chip's bus is a byte wide */
        value = bits(value, 8 * (address & (size - 1)), 8);
        size = 1;
    }
    u32 first = debug_canonical(gba, address & ~(size - 1));
    u32 word = value << 8 * (first & 3);
    return (Access){first, first + size - 1, word, word, master, own};
}

static bool is_watched(const Gba *gba, GbaTriggerKind kind, u32 first, u32 last) {
    u32 cursor = 0;
    return next_watch(gba, kind, first, last, &cursor);
}

static bool is_watched_at(const Gba *gba, GbaTriggerKind kind, u32 address, u32 size) {
    u32 first = debug_canonical(gba, address);
    return is_watched(gba, kind, first, first + size - 1);
}

bool debug_watches_reads_in(const Gba *gba, u32 address, u32 size) {
    return bits(gba->debugger.read_regions, bus_area(address), 1) &&
           is_watched_at(gba, GBA_TRIGGER_READ, address, size);
}

bool debug_watches_writes_in(const Gba *gba, u32 address, u32 size) {
    return bits(gba->debugger.write_regions, bus_area(address), 1) &&
           (is_watched_at(gba, GBA_TRIGGER_WRITE, address, size) ||
            is_watched_at(gba, GBA_TRIGGER_EQUALS, address, size));
}

/* A watch that covers all of an access reports it as the instruction made it. Another reports the
 * bytes that it covers, so that the values are those of the watched variable even when a wider
 * store clears its neighbours too. */
static void report(Gba *gba, GbaTriggerKind kind, const Access *access) {
    const GbaAccess *own = &access->own;
    u32 start = merge_bits(access->first, own->address & (0u - own->size), 3);
    u32 end = start + own->size - 1;
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch(gba, kind, access->first, access->last, &cursor));) {
        u32 first = access->first, last = access->last;
        if (watch->trigger.size) {
            first = MAX(first, watch->first);
            last = MIN(last, watch->last);
        }
        u32 changes = bytes_of(access->before ^ access->after, first, last);
        if (watch->trigger.ignored)
            changes &= ~watch->trigger.ignored >> 8 * (first - watch->first);
        if (watch->trigger.value && !changes)
            continue;
        bool is_whole = first <= start && last >= end;
        GbaEvent event = event_now(gba, access->source);
        event.access = *own;
        event.address = is_whole ? merge_bits(start, own->address, 3) : first;
        event.size = is_whole ? own->size : (u8)(last - first + 1);
        event.value = is_whole ? own->value : bytes_of(access->after, first, last);
        event.old_value = kind == GBA_TRIGGER_READ ? event.value
                          : is_whole               ? bytes_of(access->before, start, end)
                                                   : bytes_of(access->before, first, last);
        watch_hit(watch, &event);
    }
}

static GbaEvent equals_event(const GbaWatch *watch, u32 old_value, unsigned source) {
    GbaEvent event = event_now(watch->gba, source);
    event.address = watch->first;
    event.size = (u8)watch->trigger.size;
    event.old_value = old_value;
    event.value = watch->trigger.value;
    return event;
}

u32 equals_value(const GbaWatch *watch) {
    return debug_peek(watch->gba, watch->first, watch->trigger.size) & ~watch->trigger.ignored;
}

static void equals_change(GbaWatch *watch, u32 old_value, u32 value, unsigned source,
                          const GbaAccess *access) {
    if (value == watch->trigger.value && old_value != value) {
        GbaEvent event = equals_event(watch, old_value, source);
        event.access = *access;
        watch_hit(watch, &event);
    }
}

void equals_poll(GbaWatch *watch, unsigned source) {
    u32 old_value = watch->polled_value;
    watch->polled_value = equals_value(watch);
    equals_change(watch, old_value, watch->polled_value, source, &(GbaAccess){0});
}

/* The old value is worked out from the write, not remembered: the host may have changed memory. */
static void equals_after_write(GbaWatch *watch, const Access *access) {
    u32 value = equals_value(watch);
    u32 first = MAX(access->first, watch->first), last = MIN(access->last, watch->last);
    unsigned shift = 8 * (first - watch->first);
    u32 old_value = merge_bits(value, bytes_of(access->before, first, last) << shift,
                               byte_mask(last - first + 1) << shift);
    equals_change(watch, old_value & ~watch->trigger.ignored, value, access->source, &access->own);
}

bool equals_holds(const GbaWatch *watch, GbaEvent *event) {
    if (equals_value(watch) != watch->trigger.value)
        return false;
    *event = equals_event(watch, watch->trigger.value, GBA_SOURCE_HARDWARE);
    return true;
}

void debug_on_read(Gba *gba, u32 address, unsigned size, u32 value, unsigned master) {
    Access access = make_access(gba, address, size, value, master);
    if (address % size) { /* only the exact stepper's misaligned loads come here */
        Instruction load = debug_instruction(gba, gba->hw.cpu.r[PC]);
        if (load.form != FORM_LOAD_MULTIPLE)
            access.own.value = loaded_value(value, address, size, load.is_signed);
    }
    report(gba, GBA_TRIGGER_READ, &access);
}

void debug_before_write(Gba *gba, u32 address) {
    /* Looking at a register costs more than finding that nobody wants it. */
    u32 word = address & ~3u;
    if (bus_area(address) != AREA_IO || is_watched(gba, GBA_TRIGGER_WRITE, word, word + 3))
        gba->debugger.overwritten = debug_peek(gba, word, 4);
}

void debug_on_write(Gba *gba, u32 address, unsigned size, u32 value, unsigned master) {
    unsigned area = bus_area(address);
    /* Video memory is 16 bits wide: it stores a byte in both halves, or ignores it. */
    Access access = make_access(gba, address, size, value, master);
    access.before = gba->debugger.overwritten;
    if (area_is_video(area)) {
        access.first &= ~1u;
        access.last |= 1;
        access.after = debug_peek(gba, access.first & ~3u, 4);
    }
    if (master != MASTER_CPU)
        access.own.origin = gba->debugger.dma_origin;
    report(gba, GBA_TRIGGER_WRITE, &access);

    if (area == AREA_BIOS || area_is_rom(area))
        return;
    GbaWatch *watch;
    for (u32 cursor = 0;
         (watch = next_watch(gba, GBA_TRIGGER_EQUALS, access.first, access.last, &cursor));) {
        if (watch->polled)
            equals_poll(watch, master);
        else
            equals_after_write(watch, &access);
    }
}
