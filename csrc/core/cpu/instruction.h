/* An instruction with its fields pulled apart. As on the chip, a Thumb opcode becomes the ARM
 * instruction that it abbreviates, so everything after decoding serves both. */
#ifndef CORE_CPU_INSTRUCTION_H
#define CORE_CPU_INSTRUCTION_H

#include "core/base.h"

typedef enum {
    FORM_UNDEFINED,
    FORM_ALU,            /* rd = rn `operation` operand */
    FORM_MULTIPLY,       /* rd = rm * rs (+ rn) */
    FORM_MULTIPLY_LONG,  /* rd:rn = rm * rs (+ rd:rn) */
    FORM_READ_PSR,       /* rd = PSR */
    FORM_WRITE_PSR,      /* the PSR's bytes in `operation` = operand */
    FORM_LOAD,           /* rd = [rn +- operand] */
    FORM_STORE,          /* [rn +- operand] = rd */
    FORM_SWAP,           /* rd = [rn], [rn] = rm */
    FORM_LOAD_MULTIPLE,  /* the registers in `immediate`, at rn */
    FORM_STORE_MULTIPLE, /* ditto */
    FORM_BRANCH,         /* to rn + `immediate`; rn is LR in the second half of Thumb's BL */
    FORM_EXCHANGE,       /* BX rm */
    FORM_ODD_EXCHANGE,   /* BX with other bits: rd = rm, and a write to the PSR as in `operation` */
    FORM_READ_COPROCESSOR, /* rd = whatever is on the bus */
    FORM_IDLE_COPROCESSOR, /* accepted, with no effect */
    FORM_SWI,              /* call number `immediate` */
} Form;

/* In the order of ARM's opcode field. */
typedef enum {
    ALU_AND,
    ALU_EOR,
    ALU_SUB,
    ALU_RSB,
    ALU_ADD,
    ALU_ADC,
    ALU_SBC,
    ALU_RSC,
    ALU_TST,
    ALU_TEQ,
    ALU_CMP,
    ALU_CMN,
    ALU_ORR,
    ALU_MOV,
    ALU_BIC,
    ALU_MVN,
} AluOperation;

typedef enum { SHIFT_LSL, SHIFT_LSR, SHIFT_ASR, SHIFT_ROR, SHIFT_RRX } Shift;

typedef enum {
    OPERAND_IMMEDIATE,      /* `immediate`; a nonzero `amount` says that it was rotated */
    OPERAND_REGISTER,       /* rm, shifted by `amount`: 0-32 */
    OPERAND_REGISTER_SHIFT, /* rm, shifted by rs */
} Operand;

/* clang-format off */
typedef enum {
    IF_EQ, IF_NE, IF_CS, IF_CC, IF_MI, IF_PL, IF_VS, IF_VC,
    IF_HI, IF_LS, IF_GE, IF_LT, IF_GT, IF_LE, IF_ALWAYS, IF_NEVER,
} Condition;
/* clang-format on */

/* Its numbers are whole words, for the reason given at OWN_WORD. */
typedef struct {
    u32 immediate;
    u32 form, condition, operation;
    u32 operand, shift, amount;
    u32 rd, rn, rm, rs;
    u32 size; /* of a transfer, in bytes */
    bool sets_flags;
    bool is_signed, accumulates;
    bool links;
    bool aligns_pc;  /* Thumb: the PC as a base has bit 1 cleared */
    bool pre_index;  /* the offset applies before the access */
    bool descends;   /* ... and is subtracted */
    bool write_back; /* ... and stays in rn */
    bool privileged; /* the SPSR rather than the CPSR; LDM's and STM's ^ */
} Instruction;

void decode_arm(u32 opcode, Instruction *instruction);
void decode_thumb(u32 opcode, Instruction *instruction);

static inline void decode(u32 opcode, bool thumb, Instruction *instruction) {
    if (thumb)
        decode_thumb(opcode, instruction);
    else
        decode_arm(opcode, instruction);
}

/* A shift by a five-bit constant, where 0 stands for what would not fit. */
static inline void set_constant_shift(Instruction *instruction, Shift shift, unsigned amount) {
    if (amount == 0 && shift == SHIFT_ROR)
        shift = SHIFT_RRX, amount = 1;
    else if (amount == 0 && shift != SHIFT_LSL)
        amount = 32;
    instruction->operand = OPERAND_REGISTER;
    instruction->shift = shift;
    instruction->amount = amount;
}

static inline bool alu_only_tests(AluOperation operation) {
    return operation >= ALU_TST && operation <= ALU_CMN;
}

static inline bool alu_ignores_rn(AluOperation operation) {
    return operation == ALU_MOV || operation == ALU_MVN;
}

static inline bool alu_is_arithmetic(AluOperation operation) {
    return (operation >= ALU_SUB && operation <= ALU_RSC) || operation == ALU_CMP ||
           operation == ALU_CMN;
}

static inline bool alu_reads_carry(AluOperation operation) {
    return operation >= ALU_ADC && operation <= ALU_RSC;
}

/* For no$gba, `mov r11, r11` is a breakpoint, and `mov r12, r12` may introduce a message. */
typedef enum { MARKER_NONE, MARKER_BREAKPOINT, MARKER_MESSAGE } Marker;

static inline Marker marker_of(u32 opcode, bool thumb) {
    return opcode == (thumb ? 0x46DB : 0xE1A0B00B)   ? MARKER_BREAKPOINT
           : opcode == (thumb ? 0x46E4 : 0xE1A0C00C) ? MARKER_MESSAGE
                                                     : MARKER_NONE;
}

#endif
