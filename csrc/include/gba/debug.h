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
                          /* ... at a level at least `value` above GBA_LOG_DEBUG */
    GBA_TRIGGER_SAVE,     /* the save chip was written, and then left alone for a while */
    GBA_TRIGGER_CRASH,    /* see GBA_CAUSES */
    /* A fault of the kinds in `value`. `start` is where the program's data in IWRAM ends. */
    GBA_TRIGGER_FAULT,
    GBA_TRIGGER_BREAKPOINT, /* `mov r11, r11` has executed */
    GBA_TRIGGER_CYCLE,      /* the cycle counter reaches `value` * 2^32 + `start` */
    GBA_TRIGGER_KINDS,
} GbaTriggerKind;

/* Fields that a kind does not use are 0. An address may be in a mirror. A WRITE with a `value` of 1
 * passes over writes that change nothing.
 *
 * For EXEC and FAULT, `text` holds `size` bytes of 32-bit addresses: more places to fire at, or the
 * routines that a compiler's division calls when its divisor is 0. */
typedef struct {
    GbaTriggerKind kind;
    uint32_t start, size, value;
    const char *text;
    uint32_t ignored; /* the bits around a bit-field, which EQUALS and WRITE do not compare */
} GbaTrigger;

typedef enum {
    GBA_FAULT_NULL_POINTER,
    GBA_FAULT_UNMAPPED,
    GBA_FAULT_ROM_WRITE,
    GBA_FAULT_BYTE_WRITE,
    GBA_FAULT_MISALIGNED,
    GBA_FAULT_WRITE_ONLY,
    GBA_FAULT_READ_ONLY,
    GBA_FAULT_SAVE_WIDTH,
    GBA_FAULT_DMA,
    GBA_FAULT_STACK_OVERFLOW,
    GBA_FAULT_ENDLESS_WAIT,
    GBA_FAULT_DIVISION_BY_ZERO,
    GBA_FAULT_BIOS_CALL,
    GBA_FAULT_MISSED_VBLANK,
    GBA_FAULT_SPRITES_DROPPED,
    GBA_FAULT_UNINITIALISED, /* needs an exact trace */
    GBA_FAULT_CRASH,         /* in GBA_CAUSES, for what is no fault */
} GbaFaultKind;

/* With the kinds' bits: fire only the first time at each place. */
enum { GBA_FAULT_ONCE = 1 << 30 };

/* X(why a crash or a fault is reported, its kind). Pickled events hold the position in this list,
 * so add only at its end. The comments say what an event's fields hold. */
/* clang-format off */
#define GBA_CAUSES(X)                                                                              \
    /* `address`: of the code; `value`: an undefined opcode; `caller`: the jump, if any */         \
    X(UNDEFINED, CRASH) X(UNMAPPED_CODE, CRASH) X(FATAL_LOG, CRASH) X(NULL_JUMP, CRASH)            \
    X(NO_HANDLER, CRASH) X(BLANK_CODE, CRASH) X(NONE, CRASH)                                       \
    /* `access` */                                                                                 \
    X(NULL_READ, NULL_POINTER) X(NULL_WRITE, NULL_POINTER)                                         \
    X(UNMAPPED_READ, UNMAPPED) X(UNMAPPED_WRITE, UNMAPPED) X(PAST_ROM, UNMAPPED)                   \
    X(ROM_WRITE, ROM_WRITE) X(BYTE_DOUBLED, BYTE_WRITE) X(BYTE_IGNORED, BYTE_WRITE)                \
    X(MISALIGNED_READ, MISALIGNED) X(MISALIGNED_WRITE, MISALIGNED) X(MISALIGNED_DMA, MISALIGNED)   \
    X(WRITE_ONLY, WRITE_ONLY) X(READ_ONLY, READ_ONLY)                                              \
    X(WIDE_SAVE_READ, SAVE_WIDTH) X(WIDE_SAVE_WRITE, SAVE_WIDTH)                                   \
    X(DMA_SOURCE, DMA) X(DMA_DESTINATION, DMA)                                                     \
    /* `address`: the new sp; `value`: the floor; `old_value`: the mode, below that of the other */\
    X(STACK_INTO_DATA, STACK_OVERFLOW) X(STACK_INTO_STACK, STACK_OVERFLOW)                         \
    /* `value`: the BIOS call; `old_value`: the awaited interrupts; `address`: a loop's variable */\
    X(WAIT_NOT_ENABLED, ENDLESS_WAIT) X(WAIT_NOT_REQUESTED, ENDLESS_WAIT)                          \
    X(WAIT_MASKED, ENDLESS_WAIT) X(WAIT_NOT_ACKNOWLEDGED, ENDLESS_WAIT)                            \
    X(WAIT_IN_LOOP, ENDLESS_WAIT)                                                                  \
    /* `value`: the BIOS call; `address`: its argument */                                          \
    X(DIVIDING_CALL, DIVISION_BY_ZERO) X(DIVIDING_ROUTINE, DIVISION_BY_ZERO)                       \
    X(NO_SUCH_CALL, BIOS_CALL) X(CALL_UNSHIFTED, BIOS_CALL) X(CALL_SOURCE, BIOS_CALL)              \
    X(CALL_DESTINATION, BIOS_CALL) X(CALL_MISALIGNED, BIOS_CALL) X(CALL_BYTES, BIOS_CALL)          \
    X(CALL_OVERRUN, BIOS_CALL) X(CALL_COUNT, BIOS_CALL) X(CALL_HEADER, BIOS_CALL)                  \
    /* `address`: the first byte that is late */                                                   \
    X(MISSED_VBLANK, MISSED_VBLANK)                                                                \
    /* `value`: the first such sprite; `pc`: the code that last wrote OAM */                       \
    X(SPRITES_DROPPED, SPRITES_DROPPED)                                                            \
    /* `address`: where the value was read; `value`: whether that is a dead slot of a stack */     \
    X(UNSET_BRANCH, UNINITIALISED) X(UNSET_ADDRESS, UNINITIALISED) X(UNSET_IO, UNINITIALISED)
/* clang-format on */

typedef enum {
#define X(cause, kind) GBA_CAUSE_##cause,
    GBA_CAUSES(X)
#undef X
} GbaCause;

/* 0-3 are the DMA channels. */
enum { GBA_SOURCE_CPU = 4, GBA_SOURCE_BIOS, GBA_SOURCE_HARDWARE };

/* A load, a store or a unit of DMA, as its master made it: in any mirror, and perhaps misaligned.
 */
typedef struct {
    uint32_t address, value;
    uint32_t origin; /* where DMA read what it writes */
    uint8_t size;    /* 0 if the event is no access */
} GbaAccess;

/* What a backtrace is made from. The bytes of the stacks follow it, those in IWRAM first. */
typedef struct {
    uint32_t r[16], cpsr;
    uint32_t sp[6], lr[6], spsr[6]; /* of User, FIQ, IRQ, Supervisor, Abort and Undefined mode */
    uint32_t start[2], size[2];
} GbaContext;

/* `value` is the data of an access, the number of a BIOS call or scanline, or the sources of an
 * interrupt. The two pointers may be NULL, and are valid until the next run or gba_next_hit. */
typedef struct {
    uint64_t cycle, frame;
    const char *text;          /* a line of the log */
    const GbaContext *context; /* of a crash or a fault, or with GBA_WATCH_CONTEXT */
    uint32_t pc, caller;       /* see gba_caller */
    uint32_t address;          /* outside any mirror */
    uint32_t old_value, value;
    GbaAccess access;
    uint8_t size;   /* of the two values, in bytes */
    uint8_t source; /* GBA_SOURCE_* */
    uint8_t cause;  /* of a crash or a fault */
    uint8_t scanline;
    uint8_t plug; /* the machine's place on a link cable, from 1; 0 without one */
} GbaEvent;

/* Every watch counts its hits. One with neither flag does no more, unless it keeps events. */
enum {
    GBA_WATCH_STOPS = 1 << 0,   /* a hit ends the run with GBA_STOP_WATCH */
    GBA_WATCH_QUEUES = 1 << 1,  /* ... and waits for gba_next_hit */
    GBA_WATCH_CONTEXT = 1 << 2, /* its events have a context */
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
/* The number of the innermost BIOS call that has not returned, or -1. */
int gba_bios_call(Gba *gba);
/* NULL if there is no such call. */
const char *gba_bios_call_name(unsigned number);
/* If the CPU waits in the BIOS, and were to go on waiting, the cause of that; else GBA_CAUSE_NONE.
 */
GbaCause gba_wait_obstacle(Gba *gba, unsigned *awaited);

/* For the caller to free(). NULL when memory runs out. */
GbaContext *gba_context(Gba *gba);
size_t gba_context_size(const GbaContext *context);

/* The fields of core/cpu/instruction.h that it takes to follow code to its return. */
typedef struct {
    const char *form;
    uint32_t immediate;
    uint8_t condition, operation, rd, rn, rm, size;
    bool uses_immediate, is_shifted, sets_flags, links, aligns_pc;
    bool pre_index, descends, write_back, privileged;
} GbaInstruction;

GbaInstruction gba_decode(uint32_t opcode, bool thumb);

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
