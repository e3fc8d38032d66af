/* Every kind of op, beside the call that performs it. The calls are in ops.h, and their constant
 * arguments specialise them. */
#ifndef CORE_CPU_FAST_KINDS_H
#define CORE_CPU_FAST_KINDS_H

#include "core/cpu/fast/pairs.h"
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

/* The registers of an LDM or STM. */
typedef enum {
    LIST_RUN, /* they follow one another, but for the highest */
    LIST_SCATTERED,
} ListForm;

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
    X(name##_IMMEDIATE,         op_alu(run, ALU_##name, BY_IMMEDIATE, false))                      \
    X(name##S_IMMEDIATE,        op_alu(run, ALU_##name, BY_IMMEDIATE, true))                       \
    X(name##_ROTATED,           op_alu(run, ALU_##name, BY_ROTATED, false))                        \
    X(name##S_ROTATED,          op_alu(run, ALU_##name, BY_ROTATED, true))                         \
    X(name##_REGISTER,          op_alu(run, ALU_##name, BY_REGISTER, false))                       \
    X(name##S_REGISTER,         op_alu(run, ALU_##name, BY_REGISTER, true))                        \
    X(name##_LSL,               op_alu(run, ALU_##name, BY_LSL, false))                            \
    X(name##S_LSL,              op_alu(run, ALU_##name, BY_LSL, true))                             \
    X(name##_LSR,               op_alu(run, ALU_##name, BY_LSR, false))                            \
    X(name##S_LSR,              op_alu(run, ALU_##name, BY_LSR, true))                             \
    X(name##_ASR,               op_alu(run, ALU_##name, BY_ASR, false))                            \
    X(name##S_ASR,              op_alu(run, ALU_##name, BY_ASR, true))                             \
    X(name##_ANY_SHIFT,         op_alu(run, ALU_##name, BY_ANY_SHIFT, false))                      \
    X(name##S_ANY_SHIFT,        op_alu(run, ALU_##name, BY_ANY_SHIFT, true))                       \
    X(name##_SHIFT_REGISTER,    op_alu(run, ALU_##name, BY_SHIFT_REGISTER, false))                 \
    X(name##S_SHIFT_REGISTER,   op_alu(run, ALU_##name, BY_SHIFT_REGISTER, true))

/* In the order of AddressForm. */
#define TRANSFER_KINDS(X, T, name, function, size, is_signed)                                      \
    T(name##_OFFSET,            function(run, AT_OFFSET, size, is_signed))                         \
    T(name##_INDEX,             function(run, AT_INDEX, size, is_signed))                          \
    T(name##_SCALED,            function(run, AT_SCALED, size, is_signed))                         \
    T(name##_FRACTION,          function(run, AT_FRACTION, size, is_signed))                       \
    T(name##_BEFORE,            function(run, AT_BEFORE, size, is_signed))                         \
    T(name##_AFTER,             function(run, AT_AFTER, size, is_signed))                          \
    X(name##_ANY,               function(run, AT_ANY, size, is_signed))

#define LOAD_KINDS(X, T, prefix, function)                                                         \
    TRANSFER_KINDS(X, T, prefix##B, function, 1, false)                                            \
    TRANSFER_KINDS(X, T, prefix##H, function, 2, false)                                            \
    TRANSFER_KINDS(X, T, prefix, function, 4, false)                                               \
    TRANSFER_KINDS(X, T, prefix##SB, function, 1, true)                                            \
    TRANSFER_KINDS(X, T, prefix##SH, function, 2, true)

/* In the order of Condition. */
#define CONDITION_KINDS(X, name, function)                                                         \
    X(name##_EQ, function(run, IF_EQ)) X(name##_NE, function(run, IF_NE))                          \
    X(name##_CS, function(run, IF_CS)) X(name##_CC, function(run, IF_CC))                          \
    X(name##_MI, function(run, IF_MI)) X(name##_PL, function(run, IF_PL))                          \
    X(name##_VS, function(run, IF_VS)) X(name##_VC, function(run, IF_VC))                          \
    X(name##_HI, function(run, IF_HI)) X(name##_LS, function(run, IF_LS))                          \
    X(name##_GE, function(run, IF_GE)) X(name##_LT, function(run, IF_LT))                          \
    X(name##_GT, function(run, IF_GT)) X(name##_LE, function(run, IF_LE))

/* A kind for each length of an LDM's or STM's list, from 1 to UNROLLED_REGISTERS. */
#define COUNT_KINDS(T, name, function, form)                                                       \
    T(name##_1, function(run, 1, form)) T(name##_2, function(run, 2, form))                        \
    T(name##_3, function(run, 3, form)) T(name##_4, function(run, 4, form))                        \
    T(name##_5, function(run, 5, form)) T(name##_6, function(run, 6, form))                        \
    T(name##_7, function(run, 7, form)) T(name##_8, function(run, 8, form))                        \
    T(name##_9, function(run, 9, form)) T(name##_10, function(run, 10, form))

/* In the order of ListForm. */
#define LIST_KINDS(T, name, function)                                                              \
    COUNT_KINDS(T, name, function, LIST_RUN)                                                       \
    COUNT_KINDS(T, name##_SCATTERED, function, LIST_SCATTERED)

#define JUMP_KINDS(X, T)                                                                           \
    T(BRANCH,                   take_branch(run)) /* within the page */                            \
    T(JUMP,                     op_jump(run, AT_OFFSET))                                           \
    T(JUMP_INDEXED,             op_jump(run, AT_ANY))                                              \
    T(CALL,                     op_call(run))                                                      \
    T(FIXED_JUMP,               op_fixed_jump(run, false))                                         \
    T(FIXED_CALL,               op_fixed_jump(run, true))                                          \
    T(RETURN,                   op_return(run)) /* bx lr */                                        \
    T(EXCHANGE,                 op_exchange(run))                                                  \
    X(SWI,                      op_software_interrupt(run))                                        \
    T(RESUME,                   op_return_from_exception(run))                                     \
    T(LDR_PC_OFFSET,            op_load_pc(run, AT_OFFSET))                                        \
    X(LDR_PC_AFTER,             op_load_pc(run, AT_AFTER))                                         \
    X(LDR_PC_ANY,               op_load_pc(run, AT_ANY))

/* The second half of a load or store that has missed the direct maps, by size. */
#define BUS_KINDS(T)                                                                               \
    T(LDRB_BUS,                 op_load_through_bus(run, 1))                                       \
    T(LDRH_BUS,                 op_load_through_bus(run, 2))                                       \
    T(LDR_BUS,                  op_load_through_bus(run, 4))                                       \
    T(STRB_BUS,                 op_store_through_bus(run, 1))                                      \
    T(STRH_BUS,                 op_store_through_bus(run, 2))                                      \
    T(STR_BUS,                  op_store_through_bus(run, 4))                                      \
    T(STRH_VRAM,                op_store_in_vram(run, 2, false))                                   \
    T(STR_VRAM,                 op_store_in_vram(run, 4, false))                                   \
    T(STRH_VRAM_MOVING,         op_store_in_vram(run, 2, true))                                    \
    T(STR_VRAM_MOVING,          op_store_in_vram(run, 4, true))

/* T marks a frequent kind that adds to the clock, and so is compiled twice: for code with the
 * prefetcher and without. X marks one that has a single handler. */
#define SINGLE_KINDS(X, T)                                                                         \
    X(UNDECODED,                EXIT)                                                              \
    X(STEPPER,                  EXIT) /* left to the exact stepper */                              \
    X(PAGE_END,                 SLOW_OP)                                                           \
    X(NOTHING,                  NEXT)                                                              \
                                                                                                   \
    /* In the order of AluOperation. */                                                            \
    ALU_KINDS(X, AND) ALU_KINDS(X, EOR) ALU_KINDS(X, SUB) ALU_KINDS(X, RSB)                        \
    ALU_KINDS(X, ADD) ALU_KINDS(X, ADC) ALU_KINDS(X, SBC) ALU_KINDS(X, RSC)                        \
    ALU_KINDS(X, TST) ALU_KINDS(X, TEQ) ALU_KINDS(X, CMP) ALU_KINDS(X, CMN)                        \
    ALU_KINDS(X, ORR) ALU_KINDS(X, MOV) ALU_KINDS(X, BIC) ALU_KINDS(X, MVN)                        \
    X(COPYS,                    op_copy(run)) /* SUB_IMMEDIATE that sets N and Z alone */          \
                                                                                                   \
    T(MUL,                      op_multiply(run, false, SETS_NO_FLAGS))                            \
    X(MULS,                     SLOW_OP)                                                           \
    T(MULS_DEFERRED,            op_multiply(run, false, DEFERS_CARRY))                             \
    T(MLA,                      op_multiply(run, true, SETS_NO_FLAGS))                             \
    X(UMULL,                    op_multiply_long(run, false, false))                               \
    X(UMLAL,                    op_multiply_long(run, false, true))                                \
    X(SMULL,                    op_multiply_long(run, true, false))                                \
    X(SMLAL,                    op_multiply_long(run, true, true))                                 \
    T(LITERAL,                  op_literal(run)) /* a word of the page's own ROM */                \
    T(RAM_LITERAL,              op_ram_literal(run)) /* ... or RAM */                              \
                                                                                                   \
    /* From here on, an op may find that it needs the exact stepper. */                            \
    X(MRS,                      op_read_psr(run))                                                  \
    X(GROW_STACK,               op_move_stack(run, run->op->immediate))                            \
    X(SUB_STACK,                op_move_stack(run, registers(run)[run->op->rm]))                   \
    X(ADD_STACK,                op_move_stack(run, 0 - registers(run)[run->op->rm]))               \
    T(MSR,                      op_write_psr(run))                                                 \
    T(LDM,                      op_load_multiple(run, 0, LIST_SCATTERED))                          \
    LOAD_KINDS(X, T, LDR, op_load)                                                                 \
    TRANSFER_KINDS(X, T, STRB, op_store, 1, false)                                                 \
    TRANSFER_KINDS(X, T, STRH, op_store, 2, false)                                                 \
    TRANSFER_KINDS(X, T, STR, op_store, 4, false)                                                  \
    X(SWP,                      SLOW_OP)                                                           \
    T(STM,                      op_store_multiple(run, 0, LIST_SCATTERED))                         \
                                                                                                   \
    JUMP_KINDS(X, T)                                                                               \
    X(BRANCH_IN_WAIT,           SLOW_OP) /* closes a likely busy-wait */                           \
    T(LDM_PC,                   op_load_multiple_and_jump(run))                                    \
                                                                                                   \
    /* The rest are never an op's `kind`, only its handler. The first ends a block. */             \
    T(CHECKPOINT,               recheck(run))                                                      \
    X(CHECKED_JUMP,             SLOW_OP)                                                           \
    T(PROBE,                    op_probe(run, 0))                                                  \
    /* ... that stands for so many plain ops too, and the op after them. */                        \
    X(PROBE_1, op_probe(run, 1)) X(PROBE_2, op_probe(run, 2)) X(PROBE_3, op_probe(run, 3))         \
    X(PROBE_4, op_probe(run, 4)) X(PROBE_5, op_probe(run, 5)) X(PROBE_6, op_probe(run, 6))         \
                                                                                                   \
    /* One instruction with its condition. */                                                      \
    CONDITION_KINDS(T, ONLY_IF, op_only_if)                                                        \
    CONDITION_KINDS(X, SUB_IMMEDIATE_IF, op_subtract_if)                                           \
    CONDITION_KINDS(T, BRANCH_IF, op_branch_if)                                                    \
                                                                                                   \
    /* The likely cases of the kinds above. */                                                     \
    T(LDR_STACK,                op_load_from_stack(run))                                           \
    T(STR_STACK,                op_store_on_stack(run))                                            \
    LIST_KINDS(T, LDM, op_load_multiple)                                                           \
    LIST_KINDS(T, STM, op_store_multiple)                                                          \
    LIST_KINDS(T, POP, op_pop)                                                                     \
    LIST_KINDS(T, PUSH, op_push)                                                                   \
                                                                                                   \
    BUS_KINDS(T)                                                                                   \
                                                                                                   \
    /* Two instructions, or more. */                                                               \
    CONDITION_KINDS(T, CMP_IMMEDIATE_BRANCH_IF, op_compare_immediate_and_branch)                   \
    CONDITION_KINDS(T, CMP_REGISTER_BRANCH_IF, op_compare_register_and_branch)                     \
    CONDITION_KINDS(T, SUBS_BRANCH_IF, op_count_and_branch)                                        \
    CONDITION_KINDS(T, CMP_IMMEDIATE_LOOP_IF, op_compare_immediate_and_loop)                       \
    CONDITION_KINDS(T, CMP_REGISTER_LOOP_IF, op_compare_register_and_loop)                         \
    CONDITION_KINDS(T, SUBS_LOOP_IF, op_count_and_loop)                                            \
    CONDITION_KINDS(X, CMP_SUB_IMMEDIATE_IF, op_compare_and_subtract_if)                           \
    T(POP_AND_RETURN,           op_pop_and_return(run))                                            \
    T(LONG_CALL,                op_long_call(run))

#define PAIR_KIND(mark, first, second) mark(first##_THEN_##second, )

#define OP_KINDS(X, T) SINGLE_KINDS(X, T) PAIRS(PAIR_KIND, X, T)

typedef enum {
#define X(name, action) KIND_##name,
    OP_KINDS(X, X)
#undef X
    KIND_COUNT
} Kind;

/* The kinds that heed `checks_reads`: they jump, or read at an address that only the run knows. */
#define KIND_AMONG(kind, first, last) (KIND_##kind >= KIND_##first && KIND_##kind <= KIND_##last)
enum {
#define X(name, action)                                                                            \
    HEEDS_##name = KIND_AMONG(name, LDM, LDRSH_ANY) || KIND_AMONG(name, LDR_PC_OFFSET, LDR_PC_ANY) || \
                   KIND_AMONG(name, LDM_1, LDM_SCATTERED_10) || KIND_##name == KIND_LDM_PC ||      \
                   KIND_AMONG(name, POP_1, POP_SCATTERED_10) || KIND_##name == KIND_LDR_STACK ||   \
                   KIND_AMONG(name, POP_AND_RETURN, LONG_CALL) ||                                  \
                   KIND_AMONG(name, BRANCH, LDR_PC_ANY) ||                                         \
                   KIND_AMONG(name, BRANCH_IF_EQ, BRANCH_IF_LE) ||                                 \
                   KIND_AMONG(name, CMP_IMMEDIATE_BRANCH_IF_EQ, SUBS_LOOP_IF_LE),
    SINGLE_KINDS(X, X)
#undef X
#define P(mark, first, second) HEEDS_##first##_THEN_##second = HEEDS_##first || HEEDS_##second,
    PAIRS(P, , )
#undef P
};

/* How many instructions a handler performs. */
enum {
#define X(name, action) LENGTH_##name = 1 + KIND_AMONG(name, CMP_IMMEDIATE_BRANCH_IF_EQ, LONG_CALL),
    SINGLE_KINDS(X, X)
#undef X
#define P(mark, first, second) LENGTH_##first##_THEN_##second = LENGTH_##first + LENGTH_##second,
    PAIRS(P, , )
#undef P
};

static inline unsigned kind_length(Kind kind) {
#define X(name, action) LENGTH_##name,
    static const u8 lengths[KIND_COUNT] = {OP_KINDS(X, X)};
#undef X
    return lengths[kind];
}

/* clang-format on */

enum { UNROLLED_REGISTERS = 10 };

/* Kinds are computed from one another and tested by range, so their order matters. */
#define ASSERT_DISTANCE(from, to, distance)                                                        \
    _Static_assert(KIND_##to - KIND_##from == (distance), #from " and " #to)
ASSERT_DISTANCE(AND_IMMEDIATE, MVNS_SHIFT_REGISTER,
                2 * (ALU_MVN * BY_COUNT + BY_SHIFT_REGISTER) + 1);
ASSERT_DISTANCE(AND_IMMEDIATE, CMP_LSL, 2 * (ALU_CMP * BY_COUNT + BY_LSL));
ASSERT_DISTANCE(UMULL, UMLAL, 1);
ASSERT_DISTANCE(UMULL, SMLAL, 3);
ASSERT_DISTANCE(LDRB_OFFSET, LDR_ANY, 2 * AT_COUNT + AT_ANY);
ASSERT_DISTANCE(LDRSB_OFFSET, LDRSH_BEFORE, AT_COUNT + AT_BEFORE);
ASSERT_DISTANCE(STRB_OFFSET, STR_ANY, 2 * AT_COUNT + AT_ANY);
ASSERT_DISTANCE(STR_ANY, STM, 2);        /* op_stores */
ASSERT_DISTANCE(STM, BRANCH, 1);         /* op_jumps */
ASSERT_DISTANCE(RAM_LITERAL, MRS, 1);    /* may_exit */
ASSERT_DISTANCE(UNDECODED, PAGE_END, 2); /* op_ends_block */
ASSERT_DISTANCE(ONLY_IF_EQ, ONLY_IF_LE, IF_LE);
ASSERT_DISTANCE(LDM_1, LDM_SCATTERED_1, LIST_SCATTERED *UNROLLED_REGISTERS);
ASSERT_DISTANCE(LDRB_BUS, LDR_BUS, 2);
ASSERT_DISTANCE(STRB_BUS, STR_BUS, 2);
ASSERT_DISTANCE(STRH_VRAM, STR_VRAM_MOVING, 3);
_Static_assert(BY_ASR - BY_LSL == SHIFT_ASR && SHIFT_LSL == 0, "a form follows from its shift");

static inline Kind alu_kind(AluOperation operation, OperandForm form, bool sets_flags) {
    return KIND_AND_IMMEDIATE + 2 * (operation * BY_COUNT + form) + sets_flags;
}

/* What a load or store of one register does. */
typedef struct {
    AddressForm form;
    unsigned size;
    bool is_signed;
} Transfer;

static inline Transfer transfer_of(Kind kind) {
    static const struct {
        u8 form, size, is_signed;
    } transfers[KIND_LDM_PC] = {
#define X(name, action) [KIND_##name] = {action},
#define FIELDS(run, form, size, is_signed) form, size, is_signed
        LOAD_KINDS(X, X, LDR, FIELDS) TRANSFER_KINDS(X, X, STRB, FIELDS, 1, false)
            TRANSFER_KINDS(X, X, STRH, FIELDS, 2, false) TRANSFER_KINDS(X, X, STR, FIELDS, 4, false)
#undef FIELDS
#undef X
                [KIND_LDR_PC_OFFSET] = {AT_OFFSET, 4, false},
        [KIND_LDR_PC_AFTER] = {AT_AFTER, 4, false},
        [KIND_LDR_PC_ANY] = {AT_ANY, 4, false},
    };
    return (Transfer){transfers[kind].form, transfers[kind].size, transfers[kind].is_signed};
}

#endif
