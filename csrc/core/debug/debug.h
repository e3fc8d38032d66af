/* Watches and the guest's debug prints: the hooks that the rest of the core calls.
 *
 * Hooks run in the exact stepper, in a single DMA unit, or in the fast path's slow accesses
 * (see stopping_accesses). A hook records, and may call machine_request_stop; it changes no digest.
 */
#ifndef CORE_DEBUG_DEBUG_H
#define CORE_DEBUG_DEBUG_H

#include "core/base.h"
#include "core/bus/bus.h"
#include "core/cpu/cpu.h"
#include "core/debug/checks.h"
#include "core/state/walk.h"
#include "core/trace/trace.h"

/* What agb_print.c keeps of a development cartridge. */
typedef struct {
    u8 present;
    u16 block[4], text;
} AgbPrint;

/* The print ports. The guest can see `enabled` and `agb_print` alone; the rest is here so that a
 * loaded state goes on to the same log lines and events, and is left out of digests. */
typedef struct {
    u8 enabled;
    AgbPrint agb_print;
    u8 mgba_text[GBA_LOG_WIDTH];
    u8 nocash_text[GBA_LOG_WIDTH]; /* the line that has not ended yet */
    u16 nocash_length;
    Time stopwatch;       /* what no$gba's %lastclks% counts from */
    Time save_settles_at; /* 0 if the save chip was never written */
    /* The instruction before which a watch last stopped the run; `at` is its time plus 1. */
    Time breakpoint_at;
    u32 breakpoint;
} DebugPort;

/* The armed watches of one kind. See index.h. */
typedef struct {
    struct IndexEntry *entries;
    u32 count, capacity;
    u32 lowest, highest; /* no range lies outside these */
} WatchIndex;

/* Hits that wait for gba_next_hit. */
typedef struct {
    struct QueuedHit *hits;
    u32 taken, count, capacity;
    GbaContext *handed_out; /* of the hit that was taken last */
} HitQueue;

typedef struct {
    GbaLogLine **lines; /* a ring of GBA_LOG_LINES, from the first print on */
    u64 count;
} Log;

/* What gba_call_begin set aside. */
typedef struct {
    bool active, returned, announced;
    Cpu cpu;
    u32 bios_latch, breakpoint;
    Time began, breakpoint_at;
} HostCall;

/* What the host wrote in hw.ram before the first instruction, which is not uninitialised. */
typedef struct {
    struct {
        u32 start, end;
    } spans[16];
    unsigned count;
} Prepared;

/* The host's watches and log. All zeros means none. */
typedef struct {
    bool watches_code;
    /* Bit n: some watch covers memory whose addresses have the top byte n, mirrors included. In
     * EWRAM and IWRAM, only the words with MARK_READ or MARK_WRITE in gba->ram_marks are slowed. */
    u16 read_regions, write_regions;
    /* How many watches stop the run on an access. Without any, the memory hooks only record, and
     * need no more of the machine than its memory, its time and the pc. */
    u32 stopping_accesses;

    WatchIndex watches[GBA_TRIGGER_KINDS];
    u32 readers[AREA_COUNT], writers[AREA_COUNT]; /* how many watches stand behind each bit above */
    u32 polled;                                   /* how many Equals are tested on every line */
    u32 overwritten; /* the aligned word that the write in progress goes into */
    u32 dma_origin;  /* where DMA has read the unit that it is about to write */
    Checks checks;
    Trace trace;
    Prepared prepared;
    HitQueue queue;
    Log log;
    HostCall call;
} Debugger;

/* Who is on the bus: DMA channel 0-3, or the CPU. */
enum { MASTER_CPU = 4 };

void debug_free(Gba *gba);
/* Time jumped, by a reset or a loaded state. */
void debug_restart(Gba *gba);
/* EVENT_DEBUG is due. It is the debugger's to schedule, for watches that wait for a time. */
void debug_on_deadline(Gba *gba);

/* Whether an execution watch lies in the `size` bytes at `address`, which is in no mirror. */
bool debug_watches_code_in(const Gba *gba, u32 address, u32 size);
/* With watches_code: the instruction is about to execute. A run that a stop request ends here
 * resumes without another call. */
void debug_on_execute(Gba *gba, u32 address);
/* Whether a watch may cover reads, or writes, of any of the `size` bytes at `address`. They lie in
 * one region's storage, but may be in a mirror. */
bool debug_watches_reads_in(const Gba *gba, u32 address, u32 size);
bool debug_watches_writes_in(const Gba *gba, u32 address, u32 size);
/* Where bus_is_watched says so. `address` is as the master gave it. */
void debug_on_read(Gba *gba, u32 address, unsigned size, u32 value, unsigned master);
void debug_before_write(Gba *gba, u32 address);
void debug_on_write(Gba *gba, u32 address, unsigned size, u32 value, unsigned master);

ALWAYS_INLINE bool debug_watches_call(const Debugger *debugger, const Cpu *cpu, unsigned number) {
    return debugger->watches[GBA_TRIGGER_SWI].count ||
           checks_suspect_call(&debugger->checks, cpu, number);
}
/* Whether debug_on_irq, or a tracer, has to hear of each interrupt. */
ALWAYS_INLINE bool debug_follows_interrupts(const Debugger *debugger) {
    return debugger->watches[GBA_TRIGGER_IRQ].count | debugger->checks.kinds |
           debugger->trace.needs;
}
void debug_on_swi(Gba *gba, unsigned number);
/* The CPU takes an interrupt; `sources` is IE & IF. */
void debug_on_irq(Gba *gba, unsigned sources);
void debug_on_undefined(Gba *gba, u32 opcode);
/* The save chip's contents were written. */
void debug_on_save_write(Gba *gba);
/* The instruction that is executing is one of no$gba's markers. */
void debug_on_marker(Gba *gba, Marker marker);

/* Whether a development cartridge would answer at this halfword of the ROM area. */
bool agb_print_owns(const Gba *gba, u32 address);
u16 agb_print_read(const Gba *gba, u32 address);
void agb_print_write(Gba *gba, u32 address, u16 value);

/* I/O at 0x04FFF000 and above. A read that returns false sees the open bus. */
bool debug_port_read(Gba *gba, u32 address, u16 *value);
void debug_port_write(Gba *gba, u32 address, u32 value, unsigned size);
void debug_port_walk(StateWalk *walk, DebugPort *port);

#endif
