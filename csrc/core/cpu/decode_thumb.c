/* Thumb opcodes, as the ARM instructions that they abbreviate. The numbers are those of GBATEK's
 * "THUMB Binary Opcode Format". */
#include "core/cpu/cpu.h"
#include "core/cpu/instruction.h"

enum { BIT_LOAD = 1 << 11 };

static void set_alu(Instruction *instruction, AluOperation operation, bool sets_flags) {
    instruction->form = FORM_ALU;
    instruction->operation = operation;
    instruction->sets_flags = sets_flags;
}

static void set_add(Instruction *instruction, unsigned rd, unsigned rn, u32 immediate) {
    set_alu(instruction, ALU_ADD, false);
    instruction->rd = rd;
    instruction->rn = rn;
    instruction->immediate = immediate;
}

static void set_transfer(Instruction *instruction, bool loads, unsigned size, u32 offset) {
    instruction->form = loads ? FORM_LOAD : FORM_STORE;
    instruction->size = size;
    instruction->pre_index = true;
    instruction->immediate = offset;
}

static void set_multiple(Instruction *instruction, bool loads, unsigned base, u32 list) {
    instruction->form = loads ? FORM_LOAD_MULTIPLE : FORM_STORE_MULTIPLE;
    instruction->size = 4;
    instruction->rn = base;
    instruction->write_back = true;
    instruction->immediate = list;
}

static void set_branch(Instruction *instruction, unsigned base, i32 halfwords) {
    instruction->form = FORM_BRANCH;
    instruction->rn = base;
    instruction->immediate = (u32)halfwords << 1;
}

/* THUMB.2 */
static void decode_add_subtract(u32 opcode, Instruction *instruction) {
    set_alu(instruction, bits(opcode, 9, 1) ? ALU_SUB : ALU_ADD, true);
    if (bits(opcode, 10, 1))
        instruction->immediate = instruction->rm;
    else
        instruction->operand = OPERAND_REGISTER;
}

/* THUMB.3 */
static void decode_immediate(u32 opcode, Instruction *instruction) {
    static const u8 operations[] = {ALU_MOV, ALU_CMP, ALU_ADD, ALU_SUB};
    set_alu(instruction, operations[bits(opcode, 11, 2)], true);
    instruction->rd = instruction->rn = bits(opcode, 8, 3);
    instruction->immediate = bits(opcode, 0, 8);
}

/* THUMB.4, whose numbers are ARM's but for the shifts, NEG and MUL. */
static void decode_alu(u32 opcode, Instruction *instruction) {
    enum { LSL = 2, LSR, ASR, ROR = 7, NEG = 9, MUL = 13 };
    unsigned operation = bits(opcode, 6, 4);
    u8 source = instruction->rn;
    switch (operation) {
    case LSL:
    case LSR:
    case ASR:
    case ROR:
        set_alu(instruction, ALU_MOV, true);
        instruction->operand = OPERAND_REGISTER_SHIFT;
        instruction->shift = operation == ROR ? SHIFT_ROR : operation - LSL;
        instruction->rm = instruction->rd;
        instruction->rs = source;
        break;
    case NEG: set_alu(instruction, ALU_RSB, true); break;
    case MUL:
        instruction->form = FORM_MULTIPLY;
        instruction->sets_flags = instruction->is_signed = true;
        instruction->rm = source;
        instruction->rs = instruction->rd;
        break;
    default:
        set_alu(instruction, operation, true);
        instruction->operand = OPERAND_REGISTER;
        instruction->rn = instruction->rd;
        instruction->rm = source;
    }
}

/* THUMB.5 */
static void decode_high_registers(u32 opcode, Instruction *instruction) {
    static const u8 operations[] = {ALU_ADD, ALU_CMP, ALU_MOV};
    unsigned operation = bits(opcode, 8, 2);
    instruction->operand = OPERAND_REGISTER;
    instruction->rd = instruction->rn = bits(opcode, 7, 1) << 3 | bits(opcode, 0, 3);
    instruction->rm = bits(opcode, 3, 4);
    if (operation == COUNT_OF(operations)) {
        instruction->form = FORM_EXCHANGE;
        return;
    }
    set_alu(instruction, operations[operation], operations[operation] == ALU_CMP);
    if (instruction->sets_flags)
        instruction->rd = 0; /* ARM's CMP would take the PC there as an order to change mode */
}

/* THUMB.7 and 8 */
static void decode_register_offset(u32 opcode, Instruction *instruction) {
    enum { STR, STRH, STRB, LDRSB, LDR, LDRH, LDRB, LDRSH };
    static const u8 sizes[] = {4, 2, 1, 1, 4, 2, 1, 2};
    unsigned operation = bits(opcode, 9, 3);
    set_transfer(instruction, operation >= LDRSB, sizes[operation], 0);
    instruction->operand = OPERAND_REGISTER;
    instruction->is_signed = operation == LDRSB || operation == LDRSH;
}

/* THUMB.6 and 11 */
static void decode_relative(u32 opcode, Instruction *instruction, unsigned base) {
    set_transfer(instruction, opcode & BIT_LOAD, 4, 4 * bits(opcode, 0, 8));
    instruction->rd = bits(opcode, 8, 3);
    instruction->rn = base;
    instruction->aligns_pc = true;
}

/* THUMB.13 and 14 */
static void decode_stack(u32 opcode, Instruction *instruction) {
    if (bits(opcode, 8, 4) == 0) {
        u32 offset = 4 * bits(opcode, 0, 7);
        set_add(instruction, SP, SP, bits(opcode, 7, 1) ? 0 - offset : offset);
    } else if (bits(opcode, 9, 2) == 2) {
        bool pops = opcode & BIT_LOAD;
        u32 list = bits(opcode, 0, 8) | bits(opcode, 8, 1) << (pops ? PC : LR);
        set_multiple(instruction, pops, SP, list);
        instruction->descends = instruction->pre_index = !pops;
    }
}

/* THUMB.16 and 17 */
static void decode_conditional(u32 opcode, Instruction *instruction) {
    unsigned condition = bits(opcode, 8, 4);
    if (condition == IF_NEVER) {
        instruction->form = FORM_SWI;
        instruction->immediate = bits(opcode, 0, 8);
    } else if (condition != IF_ALWAYS) {
        set_branch(instruction, PC, sign_extend(opcode, 8));
        instruction->condition = condition;
    }
}

void decode_thumb(u32 opcode, Instruction *instruction) {
    *instruction = (Instruction){
        .condition = IF_ALWAYS,
        .rd = bits(opcode, 0, 3),
        .rn = bits(opcode, 3, 3),
        .rm = bits(opcode, 6, 3),
    };
    u32 offset = bits(opcode, 6, 5);
    bool bit11 = opcode & BIT_LOAD;
    switch (bits(opcode, 12, 4)) {
    case 0x0:
    case 0x1:
        if (bits(opcode, 11, 2) == 3) {
            decode_add_subtract(opcode, instruction);
            break;
        }
        set_alu(instruction, ALU_MOV, true); /* THUMB.1 */
        set_constant_shift(instruction, bits(opcode, 11, 2), offset);
        instruction->rm = instruction->rn;
        break;
    case 0x2:
    case 0x3: decode_immediate(opcode, instruction); break;
    case 0x4:
        if (bit11)
            decode_relative(opcode, instruction, PC);
        else if (bits(opcode, 10, 1))
            decode_high_registers(opcode, instruction);
        else
            decode_alu(opcode, instruction);
        break;
    case 0x5: decode_register_offset(opcode, instruction); break;
    case 0x6: /* THUMB.9 */ set_transfer(instruction, bit11, 4, 4 * offset); break;
    case 0x7: set_transfer(instruction, bit11, 1, offset); break;
    case 0x8: /* THUMB.10 */ set_transfer(instruction, bit11, 2, 2 * offset); break;
    case 0x9: decode_relative(opcode, instruction, SP); break;
    case 0xA: /* THUMB.12 */
        set_add(instruction, bits(opcode, 8, 3), bit11 ? SP : PC, 4 * bits(opcode, 0, 8));
        instruction->aligns_pc = true;
        break;
    case 0xB: decode_stack(opcode, instruction); break;
    case 0xC: /* THUMB.15 */
        set_multiple(instruction, bit11, bits(opcode, 8, 3), bits(opcode, 0, 8));
        break;
    case 0xD: decode_conditional(opcode, instruction); break;
    case 0xE: /* THUMB.18 */
        if (!bit11)
            set_branch(instruction, PC, sign_extend(opcode, 11));
        break;
    default: /* THUMB.19: BL is two instructions, and its second half works alone. */
        if (bit11) {
            set_branch(instruction, LR, (i32)bits(opcode, 0, 11));
            instruction->links = true;
        } else {
            set_add(instruction, LR, PC, (u32)sign_extend(opcode, 11) << 12);
        }
    }
}
