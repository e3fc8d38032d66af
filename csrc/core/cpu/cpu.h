/* The ARM7TDMI's state, and what the rest of the core asks of it. */
#ifndef CORE_CPU_CPU_H
#define CORE_CPU_CPU_H

#include "core/base.h"
#include "core/state/walk.h"

enum { SP = 13, LR = 14, PC = 15, ZERO = 16 /* no register of the chip: it always holds 0 */ };

enum {
    MODE_USER = 0x10,
    MODE_FIQ = 0x11,
    MODE_IRQ = 0x12,
    MODE_SUPERVISOR = 0x13,
    MODE_ABORT = 0x17,
    MODE_UNDEFINED = 0x1B,
    MODE_SYSTEM = 0x1F,
    PSR_MODE = 0x1F,
    PSR_THUMB = 0x20,
    PSR_NO_FIQ = 0x40,
    PSR_NO_IRQ = 0x80,
    PSR_CONTROL = 0xFF,
};

/* The bytes that an MSR writes. */
enum { PSR_FIELD_CONTROL = 1, PSR_FIELD_FLAGS = 8 };
/* In a BX, these two together stand for the Thumb bit alone. */
enum { PSR_FIELDS_OF_BX = PSR_FIELD_CONTROL | PSR_FIELD_FLAGS };

enum { VECTOR_UNDEFINED = 0x04, VECTOR_SWI = 0x08, VECTOR_IRQ = 0x18 };

enum {
    BANK_USER,
    BANK_FIQ,
    BANK_IRQ,
    BANK_SUPERVISOR,
    BANK_ABORT,
    BANK_UNDEFINED,
    BANK_NONE, /* of a mode that does not exist: SP, LR and the SPSR hold nothing */
    BANK_COUNT,
};

/* The condition flags, in the form that is cheapest to set. */
typedef struct {
    u32 n, z; /* results: N is the top bit of the one, and Z says that the other is 0 */
    i64 v;    /* a signed sum in full: V says that it does not fit 32 bits */
    u8 c;
} Flags;

/* Where the CPU is in an instruction. DMA or a halt can hold up any access, and a run can stop
 * meanwhile, so the position is state. In order: */
typedef enum {
    STAGE_EXECUTE,      /* between instructions, with all three opcodes fetched */
    STAGE_TRANSFER,     /* the data accesses of a load or store */
    STAGE_INTERNAL,     /* internal cycles, which need no bus */
    STAGE_REFILL_FIRST, /* the two fetches at a jump's target */
    STAGE_REFILL_SECOND,
    STAGE_RETIRE, /* decides whether an interrupt comes next */
    STAGE_FETCH,  /* the fetch that opens the next instruction */
    STAGE_COUNT,
} Stage;

typedef enum { AWAKE, HALTED, STOPPED } Sleep;

/* For a byte that is written often. On AMD's Zen, a load stalls behind a recent store to another
 * byte of the same word. */
#define OWN_WORD _Alignas(4)

/* What is left of the instruction in progress. All zeros between instructions. */
typedef struct {
    u8 jumps; /* it ends at `target` */
    u8 transfer_begun;
    u16 transfer_list; /* the registers that an LDM or STM has yet to move */
    u32 transfer_address;
    u32 written_back; /* the base register's next value */
    u32 target;
    Time internal_until;
} Progress;

typedef struct {
    /* The current mode's registers. r[PC] is the address of opcodes[0], without the pipeline's
     * offset. */
    u32 r[ZERO + 1];
    Flags flags;
    OWN_WORD u8 control; /* the CPSR's low byte */
    OWN_WORD u8 stage;
    OWN_WORD u8 sleep;
    OWN_WORD u8 nonsequential;  /* the next fetch does not follow another */
    OWN_WORD u8 stalled;        /* it has begun an access, and waits for the bus */
    OWN_WORD u8 sees_irq;       /* an unmasked interrupt was there when its latest cycle began */
    OWN_WORD u8 takes_irq;      /* the instruction being fetched gives way to an interrupt */
    OWN_WORD u8 banks_overlap;  /* the instruction follows an LDM of the user bank */
    OWN_WORD u8 decoded_as_arm; /* bit n: opcodes[n] was decoded before Thumb state began */
    u32 opcodes[3];             /* executing, decoded, fetched */
    Progress progress;
    Time sleeps_from; /* `sleep` holds up the accesses that begin from then on; 0 while awake */

    /* The registers of the modes that are not current. */
    u32 banked_sp[BANK_COUNT], banked_lr[BANK_COUNT], spsr[BANK_COUNT];
    u32 other_high[5]; /* r8-r12: FIQ's, or everyone else's while in FIQ mode */
} Cpu;

static inline bool cpu_is_thumb(const Cpu *cpu) {
    return cpu->control & PSR_THUMB;
}

static inline void cpu_set_thumb(Cpu *cpu, bool thumb) {
    cpu->control = (u8)merge_bits(cpu->control, thumb ? PSR_THUMB : 0, PSR_THUMB);
}

static inline unsigned cpu_opcode_size(const Cpu *cpu) {
    return cpu_is_thumb(cpu) ? 2 : 4;
}

/* The address of opcodes[2]. */
static inline u32 cpu_last_fetch(const Cpu *cpu) {
    return cpu->r[PC] + 2 * cpu_opcode_size(cpu);
}

/* The address of the next instruction to execute, as far as it is known. */
static inline u32 cpu_next_address(const Cpu *cpu) {
    if (cpu->stage == STAGE_EXECUTE)
        return cpu->r[PC];
    return cpu->progress.jumps ? cpu->progress.target : cpu->r[PC] + cpu_opcode_size(cpu);
}

/* The state in which the BIOS enters the game at `entry`. */
void cpu_reset(Gba *gba, u32 entry);
/* Abandons the instruction in progress and fills the pipeline at `address`, in no time. */
void cpu_place(Gba *gba, u32 address);
/* The exact stepper: goes on to the next STAGE_EXECUTE, unless DMA takes the bus or the CPU sleeps
 * before that. */
void cpu_step(Gba *gba);
/* Its internal cycles end while DMA has the bus. */
void cpu_on_deadline(Gba *gba);
void cpu_walk(StateWalk *walk, Cpu *cpu, Time now);

#endif
