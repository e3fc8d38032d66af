/* What a backtrace is made from: the registers and the stacks, copied at one moment. */
#include <stdlib.h>

#include "core/bus/storage.h"
#include "core/cpu/modes.h"
#include "core/debug/watch.h"

/* A stack in IWRAM ends where that does. Nothing tells the end of one in EWRAM. */
enum { EWRAM_STACK_SIZE = 0x2000 };

Instruction debug_instruction(Gba *gba, u32 address) {
    const Cpu *cpu = &gba->hw.cpu;
    Instruction instruction;
    decode(debug_peek(gba, address, cpu_opcode_size(cpu)), cpu_is_thumb(cpu), &instruction);
    return instruction;
}

/* An LDM or STM moves its base after its first access. This is sp from before the instruction. */
static u32 unmoved_sp(const Cpu *cpu) {
    Instruction instruction;
    decode(cpu->opcodes[0], cpu_is_thumb(cpu), &instruction);
    if (!cpu->progress.transfer_begun || instruction.rn != SP || !instruction.write_back)
        return cpu->r[SP];
    u32 bytes = 4 * count_bits(instruction.immediate);
    return cpu->r[SP] + (instruction.descends ? bytes : 0 - bytes);
}

static void find_stacks(GbaContext *context) {
    for (unsigned bank = 0; bank < COUNT_OF(context->sp); bank++) {
        u32 sp = context->sp[bank] & ~3u;
        bool in_iwram = sp - IWRAM_BASE < GBA_IWRAM_SIZE,
             in_ewram = sp - EWRAM_BASE < GBA_EWRAM_SIZE;
        if (in_iwram && (!context->size[0] || sp < context->start[0])) {
            context->start[0] = sp;
            context->size[0] = IWRAM_BASE + GBA_IWRAM_SIZE - sp;
        } else if (in_ewram && !context->size[1]) {
            context->start[1] = sp;
            context->size[1] = MIN(EWRAM_BASE + GBA_EWRAM_SIZE - sp, EWRAM_STACK_SIZE);
        }
    }
}

GbaContext *context_take(Gba *gba, unsigned flags) {
    const Cpu *cpu = &gba->hw.cpu;
    GbaContext head = {.cpsr = cpu_cpsr(cpu)};
    memcpy(head.r, cpu->r, sizeof head.r);
    if (cpu->stage == STAGE_TRANSFER)
        head.r[SP] = unmoved_sp(cpu);
    else if (!(flags & CONTEXT_AT_PC))
        head.r[PC] =
            cpu->stage == STAGE_REFILL_SECOND ? cpu->progress.target : cpu_next_address(cpu);
    memcpy(head.sp, cpu->banked_sp, sizeof head.sp);
    memcpy(head.lr, cpu->banked_lr, sizeof head.lr);
    memcpy(head.spsr, cpu->spsr, sizeof head.spsr);
    if (bank_of(cpu->control) < COUNT_OF(head.sp))
        head.sp[bank_of(cpu->control)] = head.r[SP];
    find_stacks(&head);
    if (flags & CONTEXT_ALL_IWRAM) {
        head.start[0] = IWRAM_BASE;
        head.size[0] = GBA_IWRAM_SIZE;
    }

    GbaContext *context = malloc(gba_context_size(&head));
    if (!context)
        return NULL;
    *context = head;
    u8 *bytes = (u8 *)(context + 1);
    for (unsigned i = 0; i < COUNT_OF(head.size); bytes += head.size[i++])
        if (head.size[i])
            memcpy(bytes, gba->hw.ram + ram_offset(head.start[i]), head.size[i]);
    return context;
}

GbaContext *gba_context(Gba *gba) {
    return context_take(gba, CONTEXT_ALL_IWRAM);
}

size_t gba_context_size(const GbaContext *context) {
    return sizeof *context + context->size[0] + context->size[1];
}

GbaInstruction gba_decode(uint32_t opcode, bool thumb) {
    static const char FORMS[][16] = {
        [FORM_UNDEFINED] = "undefined",
        [FORM_ALU] = "alu",
        [FORM_MULTIPLY] = "multiply",
        [FORM_MULTIPLY_LONG] = "multiply_long",
        [FORM_READ_PSR] = "read_psr",
        [FORM_WRITE_PSR] = "write_psr",
        [FORM_LOAD] = "load",
        [FORM_STORE] = "store",
        [FORM_SWAP] = "swap",
        [FORM_LOAD_MULTIPLE] = "load_multiple",
        [FORM_STORE_MULTIPLE] = "store_multiple",
        [FORM_BRANCH] = "branch",
        [FORM_EXCHANGE] = "exchange",
        [FORM_SWI] = "swi",
    };
    Instruction in;
    decode(opcode, thumb, &in);
    return (GbaInstruction){
        .form = in.form < COUNT_OF(FORMS) && FORMS[in.form][0] ? FORMS[in.form] : "undefined",
        .immediate = in.immediate,
        .condition = (u8)in.condition,
        .operation = (u8)in.operation,
        .rd = (u8)in.rd,
        .rn = (u8)in.rn,
        .rm = (u8)in.rm,
        .size = (u8)in.size,
        .uses_immediate = in.operand == OPERAND_IMMEDIATE,
        .is_shifted = in.operand == OPERAND_REGISTER_SHIFT || in.amount,
        .sets_flags = in.sets_flags,
        .links = in.links,
        .aligns_pc = in.aligns_pc,
        .pre_index = in.pre_index,
        .descends = in.descends,
        .write_back = in.write_back,
        .privileged = in.privileged,
    };
}
