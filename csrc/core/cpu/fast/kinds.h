/* Every kind of op, beside the call that performs it. The calls are in ops.h, and their constant
 * arguments specialise them. */
#ifndef CORE_CPU_FAST_KINDS_H
#define CORE_CPU_FAST_KINDS_H

#include "core/cpu/instruction.h"

/* An ALU op's second operand. */
typedef enum {
    BY_IMMEDIATE,
    BY_ROTATED, /* an immediate that sets the carry */
    BY_REGISTER,
    BY_LSL, /* by 1-31, as are the next two */
    BY_LSR,
    BY_ASR,
    BY_ANY_SHIFT,
    BY_SHIFT_REGISTER,
    BY_COUNT,
} OperandForm;

/* A load's or store's address. */
typedef enum {
    AT_OFFSET,   /* rn + immediate */
    AT_INDEX,    /* rn + rm */
    AT_SCALED,   /* rn + (rm << amount) */
    AT_FRACTION, /* rn + (rm >> amount) */
    AT_BEFORE,   /* rn += immediate, first */
    AT_AFTER,    /* rn += immediate, afterwards */
    AT_ANY,      /* a shifted rm, applied as `indexing` says */
    AT_COUNT,
} AddressForm;

/* What a multiplication does about the flags. */
typedef enum {
    SETS_NO_FLAGS,
    SETS_FLAGS,
    /* No instruction reads the costly carry, so it is worked out only if the fast path ends. */
    DEFERS_CARRY,
} MultiplyFlags;

/* clang-format off */

/* In the order of OperandForm, and with the flags second: see alu_kind. */
#define ALU_KINDS(X, name)                                                                         \
    X(name##_IMMEDIATE,         op_alu(&run, ALU_##name, BY_IMMEDIATE, false))                     \
    X(name##S_IMMEDIATE,        op_alu(&run, ALU_##name, BY_IMMEDIATE, true))                      \
    X(name##_ROTATED,           op_alu(&run, ALU_##name, BY_ROTATED, false))                       \
    X(name##S_ROTATED,          op_alu(&run, ALU_##name, BY_ROTATED, true))                        \
    X(name##_REGISTER,          op_alu(&run, ALU_##name, BY_REGISTER, false))                      \
    X(name##S_REGISTER,         op_alu(&run, ALU_##name, BY_REGISTER, true))                       \
    X(name##_LSL,               op_alu(&run, ALU_##name, BY_LSL, false))                           \
    X(name##S_LSL,              op_alu(&run, ALU_##name, BY_LSL, true))                            \
    X(name##_LSR,               op_alu(&run, ALU_##name, BY_LSR, false))                           \
    X(name##S_LSR,              op_alu(&run, ALU_##name, BY_LSR, true))                            \
    X(name##_ASR,               op_alu(&run, ALU_##name, BY_ASR, false))                           \
    X(name##S_ASR,              op_alu(&run, ALU_##name, BY_ASR, true))                            \
    X(name##_ANY_SHIFT,         op_alu(&run, ALU_##name, BY_ANY_SHIFT, false))                     \
    X(name##S_ANY_SHIFT,        op_alu(&run, ALU_##name, BY_ANY_SHIFT, true))                      \
    X(name##_SHIFT_REGISTER,    op_alu(&run, ALU_##name, BY_SHIFT_REGISTER, false))                \
    X(name##S_SHIFT_REGISTER,   op_alu(&run, ALU_##name, BY_SHIFT_REGISTER, true))

/* In the order of AddressForm. */
#define TRANSFER_KINDS(X, T, name, function, size, is_signed)                                      \
    T(name##_OFFSET,            function(&run, AT_OFFSET, size, is_signed))                        \
    T(name##_INDEX,             function(&run, AT_INDEX, size, is_signed))                         \
    T(name##_SCALED,            function(&run, AT_SCALED, size, is_signed))                        \
    X(name##_FRACTION,          function(&run, AT_FRACTION, size, is_signed))                      \
    X(name##_BEFORE,            function(&run, AT_BEFORE, size, is_signed))                        \
    T(name##_AFTER,             function(&run, AT_AFTER, size, is_signed))                         \
    X(name##_ANY,               function(&run, AT_ANY, size, is_signed))

/* In the order of Condition. */
#define CONDITION_KINDS(X, name, function)                                                         \
    X(name##_EQ, function(&run, IF_EQ)) X(name##_NE, function(&run, IF_NE))                        \
    X(name##_CS, function(&run, IF_CS)) X(name##_CC, function(&run, IF_CC))                        \
    X(name##_MI, function(&run, IF_MI)) X(name##_PL, function(&run, IF_PL))                        \
    X(name##_VS, function(&run, IF_VS)) X(name##_VC, function(&run, IF_VC))                        \
    X(name##_HI, function(&run, IF_HI)) X(name##_LS, function(&run, IF_LS))                        \
    X(name##_GE, function(&run, IF_GE)) X(name##_LT, function(&run, IF_LT))                        \
    X(name##_GT, function(&run, IF_GT)) X(name##_LE, function(&run, IF_LE))

/* For 1 to UNROLLED_REGISTERS. */
#define COUNT_KINDS(T, name, function)                                                             \
    T(name##_1, function(&run, 1)) T(name##_2, function(&run, 2)) T(name##_3, function(&run, 3))   \
    T(name##_4, function(&run, 4)) T(name##_5, function(&run, 5)) T(name##_6, function(&run, 6))   \
    T(name##_7, function(&run, 7)) T(name##_8, function(&run, 8))

/* X marks a kind with one handler. T marks a frequent one that keeps time, and so has two: with the
 * prefetcher and without. */
#define OP_KINDS(X, T)                                                                             \
    X(UNDECODED,                LEAVE)                                                             \
    X(EXACT,                    LEAVE) /* for the exact stepper */                                 \
    X(PAGE_END,                 TURN_PAGE)                                                         \
    X(NOTHING,                  NEXT)                                                              \
                                                                                                   \
    /* In the order of AluOperation. */                                                            \
    ALU_KINDS(X, AND) ALU_KINDS(X, EOR) ALU_KINDS(X, SUB) ALU_KINDS(X, RSB)                        \
    ALU_KINDS(X, ADD) ALU_KINDS(X, ADC) ALU_KINDS(X, SBC) ALU_KINDS(X, RSC)                        \
    ALU_KINDS(X, TST) ALU_KINDS(X, TEQ) ALU_KINDS(X, CMP) ALU_KINDS(X, CMN)                        \
    ALU_KINDS(X, ORR) ALU_KINDS(X, MOV) ALU_KINDS(X, BIC) ALU_KINDS(X, MVN)                        \
    X(COPYS,                    op_copy(&run)) /* SUB_IMMEDIATE that sets N and Z alone */         \
                                                                                                   \
    T(MUL,                      op_multiply(&run, false, SETS_NO_FLAGS))                           \
    X(MULS,                     op_multiply(&run, false, SETS_FLAGS))                              \
    T(MULS_DEFERRED,            op_multiply(&run, false, DEFERS_CARRY))                            \
    T(MLA,                      op_multiply(&run, true, SETS_NO_FLAGS))                            \
    X(UMULL,                    op_multiply_long(&run, false, false))                              \
    X(UMLAL,                    op_multiply_long(&run, false, true))                               \
    X(SMULL,                    op_multiply_long(&run, true, false))                               \
    X(SMLAL,                    op_multiply_long(&run, true, true))                                \
    T(LITERAL,                  op_literal(&run)) /* a word of the page's own ROM */               \
    T(RAM_LITERAL,              op_ram_literal(&run)) /* ... or RAM */                             \
                                                                                                   \
    /* From here on, an op may find that it needs the exact stepper. */                            \
    X(MRS,                      op_read_psr(&run))                                                 \
    X(MSR,                      op_write_psr(&run))                                                \
    TRANSFER_KINDS(X, T, LDRB, op_load, 1, false)                                                  \
    TRANSFER_KINDS(X, T, LDRH, op_load, 2, false)                                                  \
    TRANSFER_KINDS(X, T, LDR, op_load, 4, false)                                                   \
    TRANSFER_KINDS(X, T, LDRSB, op_load, 1, true)                                                  \
    TRANSFER_KINDS(X, T, LDRSH, op_load, 2, true)                                                  \
    X(LDM,                      op_load_multiple(&run, false))                                     \
    TRANSFER_KINDS(X, T, STRB, op_store, 1, false)                                                 \
    TRANSFER_KINDS(X, T, STRH, op_store, 2, false)                                                 \
    TRANSFER_KINDS(X, T, STR, op_store, 4, false)                                                  \
    X(STM,                      op_store_multiple(&run))                                           \
                                                                                                   \
    T(BRANCH,                   BRANCH_TAKEN) /* within the page */                                \
    X(BRANCH_IDLY,              LOOP_CLOSED) /* ... and back, in what may be a busy-wait */        \
    T(JUMP,                     op_jump(&run))                                                     \
    X(JUMP_INDEXED,             op_jump_indexed(&run))                                             \
    T(CALL,                     op_call(&run))                                                     \
    T(EXCHANGE,                 op_exchange(&run))                                                 \
    X(SWI,                      op_software_interrupt(&run))                                       \
    X(RESUME,                   op_return_from_exception(&run))                                    \
    X(LDR_PC_OFFSET,            op_load_pc(&run, AT_OFFSET))                                       \
    X(LDR_PC_AFTER,             op_load_pc(&run, AT_AFTER))                                        \
    X(LDR_PC_ANY,               op_load_pc(&run, AT_ANY))                                          \
    X(LDM_PC,                   op_load_multiple(&run, true))                                      \
                                                                                                   \
    /* The rest are never `plain`. These first are one instruction with its condition. */          \
    CONDITION_KINDS(X, ONLY_IF, op_only_if)                                                        \
    CONDITION_KINDS(X, SUB_IMMEDIATE_IF, op_subtract_if)                                           \
    CONDITION_KINDS(T, BRANCH_IF, op_branch_if)                                                    \
                                                                                                   \
    /* These guess at plain memory, and fall back on `plain`. */                                   \
    T(LDR_STACK,                op_load_from_stack(&run))                                          \
    T(STR_STACK,                op_store_on_stack(&run))                                           \
    COUNT_KINDS(T, LDM, op_load_several)                                                           \
    COUNT_KINDS(T, STM, op_store_several)                                                          \
                                                                                                   \
    /* These are two instructions. */                                                              \
    CONDITION_KINDS(T, CMP_IMMEDIATE_BRANCH_IF, op_compare_immediate_and_branch)                   \
    CONDITION_KINDS(T, CMP_REGISTER_BRANCH_IF, op_compare_register_and_branch)                     \
    CONDITION_KINDS(T, SUBS_BRANCH_IF, op_count_and_branch)                                        \
    T(LONG_CALL,                op_long_call(&run)) /* both halves of Thumb's BL */

typedef enum {
#define X(name, action) KIND_##name,
    OP_KINDS(X, X)
#undef X
    KIND_COUNT
} Kind;

/* clang-format on */

enum { UNROLLED_REGISTERS = 8 };

static inline Kind alu_kind(AluOperation operation, OperandForm form, bool sets_flags) {
    return KIND_AND_IMMEDIATE + 2 * (operation * BY_COUNT + form) + sets_flags;
}

static inline bool kind_is_conditional(Kind kind) {
    return kind >= KIND_ONLY_IF_EQ && kind <= KIND_BRANCH_IF_LE;
}

#endif
