/* Part of gba.h: watches, calls and the log. */
#ifndef GBA_DEBUG_H
#define GBA_DEBUG_H

typedef enum {
    GBA_TRIGGER_EXEC,     /* before the instruction at `start` */
    GBA_TRIGGER_READ,     /* after an access to any of the `size` bytes at `start` */
    GBA_TRIGGER_WRITE,    /* ... a size of 0 watches one byte, and reports whole accesses */
    GBA_TRIGGER_EQUALS,   /* the `size` (1, 2 or 4) bytes at `start` become `value` */
    GBA_TRIGGER_SWI,      /* one of `size` BIOS calls from number `start` on */
    GBA_TRIGGER_IRQ,      /* an interrupt for one of the sources in `value`, or any if 0 */
    GBA_TRIGGER_SCANLINE, /* line `start` begins */
    GBA_TRIGGER_LOG,      /* a line that contains the `size` bytes of `text` is printed */
    GBA_TRIGGER_SAVE,     /* the save chip was written, and then left alone for a while */
    GBA_TRIGGER_CRASH,    /* see GBA_CRASH_* */
    GBA_TRIGGER_CYCLE,    /* the cycle counter reaches `value` * 2^32 + `start` */
    GBA_TRIGGER_KINDS,
} GbaTriggerKind;

/* Fields that a kind does not use are 0. An address may be in a mirror. A WRITE with a `value` of 1
 * passes over writes that change nothing. */
typedef struct {
    GbaTriggerKind kind;
    uint32_t start, size, value;
    const char *text;
} GbaTrigger;

/* 0-3 are the DMA channels. */
enum { GBA_SOURCE_CPU = 4, GBA_SOURCE_BIOS, GBA_SOURCE_HARDWARE };
enum { GBA_CRASH_UNDEFINED, GBA_CRASH_UNMAPPED, GBA_CRASH_FATAL_LOG };

/* `value` is the data of an access, the number of a BIOS call or scanline, the sources of an
 * interrupt, or an undefined opcode. */
typedef struct {
    uint64_t cycle, frame;
    const char *text;    /* a line of the log, or NULL; valid until the next run */
    uint32_t pc, caller; /* see gba_caller */
    uint32_t address;    /* outside any mirror */
    uint32_t old_value, value;
    uint8_t size;   /* of the two values, in bytes */
    uint8_t source; /* GBA_SOURCE_* */
    uint8_t crash;  /* GBA_CRASH_* */
} GbaEvent;

/* Every watch counts its hits. One with neither flag does no more, unless it keeps events. */
enum {
    GBA_WATCH_STOPS = 1 << 0,  /* a hit ends the run with GBA_STOP_WATCH */
    GBA_WATCH_QUEUES = 1 << 1, /* ... and waits for gba_next_hit */
};

/* A trigger and its hits. It belongs to the host, and is armed on at most one machine. */
typedef struct GbaWatch GbaWatch;

/* Keeps the latest `kept` events. NULL when memory runs out. */
GbaWatch *gba_watch_new(const GbaTrigger *trigger, unsigned flags, uint32_t kept, void *owner);
/* Disarms it first. Freeing a machine disarms its watches too. */
void gba_watch_free(GbaWatch *watch);
/* False when memory runs out. A watch stays armed across resets and loaded states. */
bool gba_watch_arm(GbaWatch *watch, Gba *gba);
void gba_watch_disarm(GbaWatch *watch);
void *gba_watch_owner(const GbaWatch *watch);
/* The hits since the watch was made or cleared. */
uint64_t gba_watch_count(const GbaWatch *watch);
void gba_watch_clear(GbaWatch *watch);
/* The kept events, oldest first; NULL past the last. */
const GbaEvent *gba_watch_event(const GbaWatch *watch, size_t index);
size_t gba_watch_events_kept(const GbaWatch *watch);
/* Whether the watch is an armed EQUALS or CYCLE that is true already; if so, fills in `event`. */
bool gba_watch_holds(const GbaWatch *watch, GbaEvent *event);
/* Takes the oldest queued hit, and returns its watch; NULL if there is none. */
GbaWatch *gba_next_hit(Gba *gba, GbaEvent *event);

/* The pc or, while it is inside a BIOS call, the address of the instruction that made the call. */
uint32_t gba_caller(Gba *gba);

enum { GBA_CALL_ARGUMENTS = 16 };
/* Sets the CPU's registers aside and enters `function`, which is Thumb code if bit 0 is set. Its
 * return stops the run with GBA_STOP_WATCH. False if the stack cannot take the arguments. */
bool gba_call_begin(Gba *gba, uint32_t function, const uint32_t *arguments, unsigned count);
bool gba_call_returned(const Gba *gba);
/* Puts the registers and the halt back, whether or not the function has returned. */
void gba_call_end(Gba *gba);

typedef enum {
    GBA_LOG_FATAL,
    GBA_LOG_ERROR,
    GBA_LOG_WARNING,
    GBA_LOG_INFO,
    GBA_LOG_DEBUG,
} GbaLogLevel;

enum { GBA_LOG_LINES = 4096, GBA_LOG_WIDTH = 256 };

typedef struct {
    uint64_t frame;
    GbaLogLevel level;
    const char *text; /* the guest's bytes, in no particular encoding */
} GbaLogLine;

/* How many lines were ever printed. The latest GBA_LOG_LINES are kept. */
uint64_t gba_log_count(const Gba *gba);
/* By number, from 0; NULL unless it is kept. It is valid until the next run. */
const GbaLogLine *gba_log_line(const Gba *gba, uint64_t number);

#endif
