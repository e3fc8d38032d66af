/* The checks behind faults and crashes: their state, and the hooks that the rest of the core calls.
 *
 * A check looks at what the exact stepper is about to do. The fast path only asks whether an op is
 * suspect, and leaves those that are to the stepper. */
#ifndef CORE_DEBUG_CHECKS_H
#define CORE_DEBUG_CHECKS_H

#include "core/bus/io.h"
#include "core/bus/map.h"
#include "core/cpu/cpu.h"
#include "core/cpu/instruction.h"
#include "core/dma/dma.h"

enum { DIVERT_LOADS = 1, DIVERT_STORES = 2 };
enum { MODE_COUNT = 16 }; /* by the low four bits of the CPSR */

/* A stack may grow from `top`, the highest that it has pushed from, down to `floor`. */
typedef struct {
    u32 floor, top;
} StackBounds;

typedef struct {
    u32 kinds; /* a bit for each GbaFaultKind that is watched */
    /* Where accesses go to the slow path, to be asked whether they are suspect. */
    u16 diverted_areas[2];          /* a bit for each: for stores of a byte, and for wider ones */
    u8 diverted_ports[IO_SIZE / 2]; /* DIVERT_* for each halfword */

    StackBounds stacks[MODE_COUNT];
    u32 data_end;     /* of the program's variables and code in IWRAM */
    u32 overflown_to; /* sp after the last overflow */

    unsigned frames_waited; /* in the present BIOS call or loop */
    u32 waiting_at;         /* that loop */

    /* Whether a store to video memory comes from code that has missed VBlank: see late.c. */
    u16 late_areas; /* a bit for each area where a store would now be late */
    unsigned vblanks_awaited, frames_since_wait, vram_patience;
    Time raster_irq_at, woke_at;
    u32 raster_sp; /* the IRQ stack is below this while a raster effect's handler runs */

    unsigned crowded_line; /* of this frame: the first that seems to have too many sprites */
    void *sprites;         /* a SpriteTable, or NULL */
    u32 oam_writer_pc, oam_writer_caller;
    GbaContext *oam_writer;

    /* The stepper's last jump. */
    u32 jumped_from, jumped_to;
    bool jumped_from_thumb;
} Checks;

/* ---- The first look, in the handlers of aligned accesses through the bus. It is one test ---- */

ALWAYS_INLINE bool checks_divert_load(const Checks *checks, u32 address) {
    if (LIKELY(address - IO_BASE < IO_SIZE))
        return UNLIKELY(checks->diverted_ports[(address - IO_BASE) / 2] & DIVERT_LOADS);
    return UNLIKELY(checks->kinds) && address < GBA_BIOS_SIZE;
}

ALWAYS_INLINE bool checks_divert_store(const Checks *checks, u32 address, unsigned size) {
    if (LIKELY(address - IO_BASE < IO_SIZE))
        return UNLIKELY(checks->diverted_ports[(address - IO_BASE) / 2] & DIVERT_STORES);
    return UNLIKELY(checks->diverted_areas[size > 1] >> (address >> 24) % AREA_COUNT & 1);
}

ALWAYS_INLINE bool checks_watch_stack(const Checks *checks) {
    return checks->kinds >> GBA_FAULT_STACK_OVERFLOW & 1;
}

/* ---- Is it suspect? ---- */

ALWAYS_INLINE bool is_beam_register(u32 address) {
    return (address & ~3u) == IO_BASE + REG_DISPSTAT;
}

ALWAYS_INLINE bool checks_suspect_load(const Checks *checks, u32 pc, u32 address, unsigned size) {
    if (LIKELY(!checks->kinds))
        return false;
    u32 offset = address - IO_BASE;
    if (offset < IO_SIZE && address % size == 0)
        return !(io_ports[offset / 2].readable | io_ports[(offset + size - 1) / 2].readable) ||
               (checks->late_areas && is_beam_register(address));
    return address % size || (address < GBA_BIOS_SIZE && pc >= GBA_BIOS_SIZE);
}

/* One loop or function that fills OAM counts as one writer. */
ALWAYS_INLINE bool is_other_oam_writer(const Checks *checks, u32 pc) {
    enum { REACH = 32 };
    return pc - checks->oam_writer_pc + REACH > 2 * REACH;
}

ALWAYS_INLINE bool checks_suspect_store(const Checks *checks, u32 pc, u32 address, unsigned size) {
    if (LIKELY(!checks->kinds))
        return false;
    u32 offset = address - IO_BASE, area = address >> 24;
    if (offset < IO_SIZE)
        return address % size || !io_ports[offset / 2].writable ||
               (offset - REG_DMA0CNT_L < DMA_CHANNELS * DMA_STRIDE &&
                (offset - REG_DMA0CNT_L) % DMA_STRIDE < 4);
    return address % size ||
           (area_is_video(area) && (size == 1 || checks->late_areas >> area & 1 ||
                                    (area == AREA_OAM && is_other_oam_writer(checks, pc))));
}

/* An ADD or SUB that moves sp by a constant or by a register, as a function's prologue does. */
static inline bool moves_stack_pointer(const Instruction *instruction) {
    return instruction->form == FORM_ALU && instruction->rd == SP && instruction->rn == SP &&
           (instruction->operation == ALU_ADD || instruction->operation == ALU_SUB) &&
           !instruction->sets_flags &&
           (instruction->operand == OPERAND_IMMEDIATE ||
            (instruction->operand == OPERAND_REGISTER && !instruction->amount &&
             instruction->rm != PC));
}

/* How far subtracting `amount` from sp lowers it. */
ALWAYS_INLINE u32 stack_descent(u32 amount) {
    return (i32)amount > 0 ? amount : 0;
}

/* Whether lowering sp by `bytes` may pass the floor. A single register that was pushed by an STR
 * may have passed it unseen. */
ALWAYS_INLINE bool checks_suspect_descent(const Checks *checks, const Cpu *cpu, u32 bytes) {
    return UNLIKELY(checks->kinds) && bytes &&
           cpu->r[SP] + 4 - checks->stacks[cpu->control % MODE_COUNT].floor < bytes + 4;
}

ALWAYS_INLINE bool checks_suspect_push(const Checks *checks, const Cpu *cpu, u32 bytes) {
    u32 sp = cpu->r[SP];
    return UNLIKELY(checks->kinds) &&
           (checks_suspect_descent(checks, cpu, bytes) ||
            (sp > checks->stacks[cpu->control % MODE_COUNT].top && sp >> 24 == AREA_IWRAM));
}

enum { SWI_DIV = 6, SWI_DIV_ARM, SWI_SQRT, SWI_ARCTAN, SWI_ARCTAN2 };

/* Games make the calls for arithmetic by the thousand. */
ALWAYS_INLINE bool checks_suspect_call(const Checks *checks, const Cpu *cpu, unsigned number) {
    return UNLIKELY(checks->kinds) && (number < SWI_DIV || number > SWI_ARCTAN2 ||
                                       (number < SWI_SQRT && !cpu->r[number == SWI_DIV]));
}

/* ---- Hooks, to call while `kinds` is not 0. Addresses are as the CPU gave them ---- */

void checks_before_instruction(Gba *gba, const Instruction *instruction);
void checks_after_load(Gba *gba, u32 address, unsigned size, u32 value);
void checks_before_store(Gba *gba, u32 address, unsigned size, u32 value);

/* ---- Crashes, which are always looked for ---- */

/* A jump begins its fetches. Its opcode tells its state, as an ARM jump has bits in its top half.
 */
ALWAYS_INLINE void checks_note_jump(Checks *checks, const Cpu *cpu) {
    checks->jumped_from = cpu->r[PC];
    checks->jumped_to = cpu->progress.target;
    checks->jumped_from_thumb = cpu->opcodes[0] <= UINT16_MAX;
}

/* The instruction about to execute is at address 0, is zero, or is where there is no memory. A stop
 * request must end the run before it executes: that is how gba_call_begin's function returns. */
void checks_on_strange_code(Gba *gba);

#endif
