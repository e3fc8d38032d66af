/* ARM opcodes. GBATEK, "ARM Binary Opcode Format". */
#include "core/cpu/cpu.h"
#include "core/cpu/instruction.h"

enum {
    BIT_IMMEDIATE = 1 << 25, /* in a word transfer it means the opposite */
    BIT_PRE_INDEX = 1 << 24,
    BIT_LINK = 1 << 24,
    BIT_UP = 1 << 23,
    BIT_LONG = 1 << 23,
    BIT_BYTE = 1 << 22,
    BIT_SIGNED_MULTIPLY = 1 << 22,
    BIT_PRIVILEGED = 1 << 22,
    BIT_HALF_IMMEDIATE = 1 << 22,
    BIT_WRITE_BACK = 1 << 21,
    BIT_ACCUMULATE = 1 << 21,
    BIT_WRITE_PSR = 1 << 21,
    BIT_LOAD = 1 << 20,
    BIT_SET_FLAGS = 1 << 20,
    BIT_SIGNED_LOAD = 1 << 6,
    BIT_HALFWORD = 1 << 5,
    BIT_REGISTER_SHIFT = 1 << 4,
    BIT_REGISTER_TRANSFER = 1 << 4,
};

static void decode_operand(u32 opcode, Instruction *instruction) {
    if (opcode & BIT_IMMEDIATE) {
        instruction->amount = 2 * bits(opcode, 8, 4);
        instruction->immediate = rotate_right(bits(opcode, 0, 8), instruction->amount);
    } else if (opcode & BIT_REGISTER_SHIFT) {
        instruction->operand = OPERAND_REGISTER_SHIFT;
        instruction->shift = bits(opcode, 5, 2);
    } else {
        set_constant_shift(instruction, bits(opcode, 5, 2), bits(opcode, 7, 5));
    }
}

static void decode_alu(u32 opcode, Instruction *instruction) {
    instruction->form = FORM_ALU;
    instruction->operation = bits(opcode, 21, 4);
    instruction->sets_flags = opcode & BIT_SET_FLAGS;
    decode_operand(opcode, instruction);
}

/* What stands where a comparison would not set the flags. The chip looks at few of the bits that
 * ARM prescribes here (png183's branches and psr2 tests). */
static void decode_status(u32 opcode, Instruction *instruction) {
    instruction->privileged = opcode & BIT_PRIVILEGED;
    instruction->operation = bits(opcode, 16, 4);
    if (opcode & BIT_REGISTER_SHIFT && !(opcode & BIT_IMMEDIATE)) {
        bool is_plain = instruction->rd == PC && !instruction->privileged &&
                        (instruction->operation & PSR_FIELDS_OF_BX) == PSR_FIELDS_OF_BX;
        instruction->form = is_plain ? FORM_EXCHANGE : FORM_ODD_EXCHANGE;
    } else if (opcode & BIT_WRITE_PSR) {
        instruction->form = FORM_WRITE_PSR;
        decode_operand(opcode, instruction);
    } else if (opcode & BIT_IMMEDIATE) { /* an MRS that reads rn instead */
        instruction->form = FORM_ALU;
        instruction->operation = ALU_MOV;
        instruction->operand = OPERAND_REGISTER;
        instruction->rm = instruction->rn;
    } else {
        instruction->form = FORM_READ_PSR;
    }
}

/* Coprocessor 14, the debug unit, takes register transfers but is not wired up (GBATEK, "ARM CP14
 * ICEbreaker"). The Wii U's re-releases signal to their emulator with data operations for
 * coprocessor 0. No other answers, so the rest is undefined. */
static void decode_coprocessor(u32 opcode, Instruction *instruction) {
    enum { DEBUG_UNIT = 14, WII_U = 0 };
    unsigned number = bits(opcode, 8, 4);
    if (opcode & BIT_REGISTER_TRANSFER && number == DEBUG_UNIT)
        instruction->form = opcode & BIT_LOAD ? FORM_READ_COPROCESSOR : FORM_IDLE_COPROCESSOR;
    else if (!(opcode & BIT_REGISTER_TRANSFER) && number == WII_U)
        instruction->form = FORM_IDLE_COPROCESSOR;
}

static void decode_multiply(u32 opcode, Instruction *instruction) {
    instruction->form = opcode & BIT_LONG ? FORM_MULTIPLY_LONG : FORM_MULTIPLY;
    instruction->rd = bits(opcode, 16, 4);
    instruction->rn = bits(opcode, 12, 4);
    instruction->is_signed = !(opcode & BIT_LONG) || (opcode & BIT_SIGNED_MULTIPLY);
    instruction->accumulates = opcode & BIT_ACCUMULATE;
    instruction->sets_flags = opcode & BIT_SET_FLAGS;
}

static void decode_indexing(u32 opcode, Instruction *instruction) {
    instruction->form = opcode & BIT_LOAD ? FORM_LOAD : FORM_STORE;
    instruction->pre_index = opcode & BIT_PRE_INDEX;
    instruction->descends = !(opcode & BIT_UP);
    instruction->write_back = (opcode & BIT_WRITE_BACK) || !instruction->pre_index;
}

static void decode_word_transfer(u32 opcode, Instruction *instruction) {
    bool by_register = opcode & BIT_IMMEDIATE;
    if (by_register && (opcode & BIT_REGISTER_SHIFT))
        return;
    decode_indexing(opcode, instruction);
    instruction->size = opcode & BIT_BYTE ? 1 : 4;
    if (by_register)
        set_constant_shift(instruction, bits(opcode, 5, 2), bits(opcode, 7, 5));
    else
        instruction->immediate = bits(opcode, 0, 12);
}

static void decode_half_transfer(u32 opcode, Instruction *instruction) {
    decode_indexing(opcode, instruction);
    instruction->is_signed = (opcode & BIT_SIGNED_LOAD) && (opcode & BIT_LOAD);
    instruction->size = opcode & BIT_HALFWORD ? 2 : 1;
    if (opcode & BIT_HALF_IMMEDIATE)
        instruction->immediate = bits(opcode, 8, 4) << 4 | bits(opcode, 0, 4);
    else
        instruction->operand = OPERAND_REGISTER;
}

static void decode_swap(u32 opcode, Instruction *instruction) {
    instruction->form = FORM_SWAP;
    instruction->size = opcode & BIT_BYTE ? 1 : 4;
}

static void decode_multiple(u32 opcode, Instruction *instruction) {
    decode_indexing(opcode, instruction);
    instruction->form = opcode & BIT_LOAD ? FORM_LOAD_MULTIPLE : FORM_STORE_MULTIPLE;
    instruction->size = 4;
    instruction->write_back = opcode & BIT_WRITE_BACK;
    instruction->privileged = opcode & BIT_PRIVILEGED;
    instruction->immediate = bits(opcode, 0, 16);
}

static void decode_branch(u32 opcode, Instruction *instruction) {
    instruction->form = FORM_BRANCH;
    instruction->rn = PC;
    instruction->links = opcode & BIT_LINK;
    instruction->immediate = (u32)sign_extend(opcode, 24) << 2;
}

void decode_arm(u32 opcode, Instruction *instruction) {
    *instruction = (Instruction){
        .condition = bits(opcode, 28, 4),
        .rn = bits(opcode, 16, 4),
        .rd = bits(opcode, 12, 4),
        .rs = bits(opcode, 8, 4),
        .rm = bits(opcode, 0, 4),
    };
    switch (bits(opcode, 25, 3)) {
    case 0:
    case 1:
        if ((opcode & 0x030000F0) == 0x00000090)
            decode_multiply(opcode, instruction);
        else if ((opcode & 0x030000F0) == 0x01000090)
            decode_swap(opcode, instruction);
        else if ((opcode & 0x02000090) == 0x00000090)
            decode_half_transfer(opcode, instruction);
        else if ((opcode & 0x01900000) == 0x01000000)
            decode_status(opcode, instruction);
        else
            decode_alu(opcode, instruction);
        break;
    case 2:
    case 3: decode_word_transfer(opcode, instruction); break;
    case 4: decode_multiple(opcode, instruction); break;
    case 5: decode_branch(opcode, instruction); break;
    default:
        if (bits(opcode, 24, 4) == 0xF) {
            instruction->form = FORM_SWI;
            instruction->immediate = bits(opcode, 16, 8);
        } else if (bits(opcode, 24, 4) == 0xE) {
            decode_coprocessor(opcode, instruction);
        }
    }
}
