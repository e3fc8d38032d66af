/* Kinds that often follow one another in compiled code. Each pair is one op, which saves the
 * dispatch between its halves. docs/performance.md says how they were chosen.
 *
 * X and T are as in kinds.h: a pair keeps time if either half does. The first half must not be an
 * ONLY_IF, which goes on elsewhere. */
#ifndef CORE_CPU_FAST_PAIRS_H
#define CORE_CPU_FAST_PAIRS_H

/* clang-format off */
#define PAIRS(P, X, T)                                                                             \
    P(T, ADCS_LSL, ONLY_IF_CC)                                                                     \
    P(X, ADCS_REGISTER, ADCS_LSL)                                                                  \
    P(T, ADDS_REGISTER, LDRB_OFFSET) P(T, ADDS_REGISTER, LDRH_OFFSET)                              \
    P(T, ADDS_REGISTER, LDR_OFFSET) P(T, ADDS_REGISTER, LDR_STACK) P(T, ADDS_REGISTER, LITERAL)    \
    P(T, ADDS_REGISTER, STRH_INDEX) P(T, ADDS_REGISTER, STRH_OFFSET)                               \
    P(T, ADDS_REGISTER, STR_OFFSET) P(T, ADDS_REGISTER, STR_STACK)                                 \
    P(X, ADDS_REGISTER, SUB_IMMEDIATE)                                                             \
    P(T, ADD_LSL, BRANCH_IF_EQ) P(T, ADD_LSL, JUMP_INDEXED) P(X, ADD_LSL, SUB_IMMEDIATE)           \
    P(X, ADD_LSR, ADD_LSR) P(T, ADD_LSR, LDRB_FRACTION) P(T, ADD_LSR, MUL)                         \
    P(T, ADD_LSR, STM_SCATTERED_5) P(T, ADD_LSR, STM_SCATTERED_6) P(T, ADD_LSR, STRH_AFTER)        \
    P(T, ADD_LSR, STR_AFTER)                                                                       \
    P(X, ADD_REGISTER, ADD_REGISTER) P(T, ADD_REGISTER, CMP_REGISTER_BRANCH_IF_LE)                 \
    P(T, ADD_REGISTER, LDRB_FRACTION) P(T, ADD_REGISTER, LDR_STACK) P(X, ADD_REGISTER, MOV_ASR)    \
    P(X, ADD_REGISTER, MOV_LSL) P(X, ADD_REGISTER, MOV_LSR) P(T, ADD_REGISTER, MUL)                \
    P(X, ADD_REGISTER, ORR_LSL) P(X, ADD_REGISTER, SUBS_REGISTER)                                  \
    P(X, ADD_REGISTER, SUB_IMMEDIATE)                                                              \
    P(T, ANDS_REGISTER, BRANCH_IF_NE) P(T, ANDS_REGISTER, ONLY_IF_NE)                              \
    P(X, AND_ASR, AND_ASR) P(X, AND_ASR, ORR_REGISTER)                                             \
    P(X, AND_IMMEDIATE, ADD_LSR) P(X, AND_IMMEDIATE, ORR_IMMEDIATE) P(X, AND_IMMEDIATE, ORR_LSL)   \
    P(X, AND_REGISTER, ADDS_REGISTER) P(X, AND_REGISTER, SUB_IMMEDIATE)                            \
    P(T, BRANCH_IF_EQ, MOV_LSR) P(T, BRANCH_IF_EQ, RAM_LITERAL) P(T, BRANCH_IF_EQ, SUB_IMMEDIATE)  \
    P(T, BRANCH_IF_NE, SUB_IMMEDIATE)                                                              \
    P(X, CMPS_IMMEDIATE, ADD_REGISTER) P(T, CMPS_IMMEDIATE, ONLY_IF_CS)                            \
    P(T, CMPS_IMMEDIATE, ONLY_IF_EQ) P(T, CMPS_IMMEDIATE, ONLY_IF_LS)                              \
    P(T, CMPS_IMMEDIATE, ONLY_IF_LT) P(T, CMPS_IMMEDIATE, ONLY_IF_MI)                              \
    P(T, CMPS_IMMEDIATE, ONLY_IF_NE) P(X, CMPS_IMMEDIATE, SUB_IMMEDIATE)                           \
    P(T, CMPS_LSR, ONLY_IF_CS)                                                                     \
    P(X, CMPS_REGISTER, MOV_LSL) P(T, CMPS_REGISTER, ONLY_IF_CS) P(T, CMPS_REGISTER, STRH_OFFSET)  \
    P(T, CMP_IMMEDIATE_BRANCH_IF_EQ, ANDS_REGISTER)                                                \
    P(T, CMP_IMMEDIATE_BRANCH_IF_EQ, CMP_IMMEDIATE_BRANCH_IF_EQ)                                   \
    P(T, CMP_IMMEDIATE_BRANCH_IF_EQ, SUB_IMMEDIATE)                                                \
    P(T, CMP_IMMEDIATE_BRANCH_IF_LE, SUB_IMMEDIATE)                                                \
    P(T, CMP_IMMEDIATE_BRANCH_IF_NE, BRANCH) P(T, CMP_IMMEDIATE_BRANCH_IF_NE, LDR_OFFSET)          \
    P(T, CMP_IMMEDIATE_BRANCH_IF_NE, SUB_IMMEDIATE)                                                \
    P(T, CMP_REGISTER_BRANCH_IF_CC, CMP_IMMEDIATE_BRANCH_IF_EQ)                                    \
    P(T, CMP_REGISTER_BRANCH_IF_LE, LDR_OFFSET) P(T, CMP_REGISTER_BRANCH_IF_LE, SUB_REGISTER)      \
    P(T, CMP_REGISTER_BRANCH_IF_LT, LDR_OFFSET)                                                    \
    P(X, CMP_SUB_IMMEDIATE_IF_GT, AND_IMMEDIATE) P(X, CMP_SUB_IMMEDIATE_IF_GT, RSB_LSR)            \
    P(X, CMP_SUB_IMMEDIATE_IF_LT, CMP_SUB_IMMEDIATE_IF_GT)                                         \
    P(T, COPYS, BRANCH) P(T, COPYS, LDRB_INDEX) P(T, COPYS, LDRB_OFFSET) P(T, COPYS, LDRSB_INDEX)  \
    P(T, COPYS, LDRSH_INDEX) P(T, COPYS, LDR_OFFSET) P(T, COPYS, LDR_STACK) P(T, COPYS, LITERAL)   \
    P(T, COPYS, LONG_CALL) P(T, COPYS, STRB_INDEX) P(T, COPYS, STR_OFFSET) P(T, COPYS, STR_STACK)  \
    P(X, COPYS, SUB_IMMEDIATE)                                                                     \
    P(T, LDM_8, STM_8)                                                                             \
    P(T, LDM_SCATTERED_6, LDRB_FRACTION)                                                           \
    P(T, LDRB_FRACTION, ADD_REGISTER)                                                              \
    P(T, LDRB_INDEX, BRANCH) P(T, LDRB_INDEX, CMP_IMMEDIATE_BRANCH_IF_NE)                          \
    P(T, LDRB_INDEX, STRB_INDEX) P(T, LDRB_INDEX, SUB_IMMEDIATE)                                   \
    P(T, LDRB_OFFSET, CMP_IMMEDIATE_BRANCH_IF_EQ) P(T, LDRB_OFFSET, CMP_IMMEDIATE_BRANCH_IF_NE)    \
    P(T, LDRB_OFFSET, LDRB_OFFSET) P(T, LDRB_OFFSET, MOVS_LSR) P(T, LDRB_OFFSET, MOV_LSL)          \
    P(T, LDRB_OFFSET, SUBS_IMMEDIATE) P(T, LDRB_OFFSET, SUB_IMMEDIATE)                             \
    P(T, LDRH_INDEX, ADDS_REGISTER)                                                                \
    P(T, LDRH_OFFSET, ADDS_REGISTER) P(T, LDRH_OFFSET, ADD_LSR) P(T, LDRH_OFFSET, AND_IMMEDIATE)   \
    P(T, LDRH_OFFSET, MOV_LSL) P(T, LDRH_OFFSET, STRH_OFFSET)                                      \
    P(T, LDRSB_INDEX, LDR_OFFSET) P(T, LDRSB_INDEX, STR_OFFSET)                                    \
    P(T, LDR_AFTER, SUB_IMMEDIATE) P(T, LDR_AFTER, SUB_REGISTER)                                   \
    P(T, LDR_INDEX, SUB_IMMEDIATE)                                                                 \
    P(T, LDR_OFFSET, ADDS_REGISTER) P(T, LDR_OFFSET, ADD_REGISTER)                                 \
    P(T, LDR_OFFSET, CMPS_IMMEDIATE) P(T, LDR_OFFSET, CMP_IMMEDIATE_BRANCH_IF_EQ)                  \
    P(T, LDR_OFFSET, CMP_IMMEDIATE_BRANCH_IF_MI) P(T, LDR_OFFSET, CMP_IMMEDIATE_BRANCH_IF_NE)      \
    P(T, LDR_OFFSET, CMP_REGISTER_BRANCH_IF_EQ) P(T, LDR_OFFSET, CMP_REGISTER_BRANCH_IF_LT)        \
    P(T, LDR_OFFSET, CMP_REGISTER_BRANCH_IF_NE) P(T, LDR_OFFSET, COPYS)                            \
    P(T, LDR_OFFSET, LDRB_INDEX) P(T, LDR_OFFSET, LDRB_OFFSET) P(T, LDR_OFFSET, LDR_OFFSET)        \
    P(T, LDR_OFFSET, LONG_CALL) P(T, LDR_OFFSET, MOVS_LSL) P(T, LDR_OFFSET, MOV_LSL)               \
    P(T, LDR_OFFSET, MOV_LSR) P(T, LDR_OFFSET, PUSH_4) P(T, LDR_OFFSET, RAM_LITERAL)               \
    P(T, LDR_OFFSET, STR_OFFSET) P(T, LDR_OFFSET, STR_STACK) P(T, LDR_OFFSET, SUBS_IMMEDIATE)      \
    P(T, LDR_OFFSET, SUB_IMMEDIATE) P(T, LDR_OFFSET, SUB_REGISTER)                                 \
    P(T, LDR_SCALED, CMP_REGISTER_BRANCH_IF_GT)                                                    \
    P(T, LDR_STACK, ADDS_REGISTER) P(T, LDR_STACK, ADD_REGISTER) P(T, LDR_STACK, CMPS_IMMEDIATE)   \
    P(T, LDR_STACK, CMP_IMMEDIATE_BRANCH_IF_EQ) P(T, LDR_STACK, LDRB_INDEX)                        \
    P(T, LDR_STACK, LDR_OFFSET) P(T, LDR_STACK, LDR_STACK) P(T, LDR_STACK, LONG_CALL)              \
    P(T, LDR_STACK, MOVS_LSL) P(T, LDR_STACK, MOV_LSL) P(T, LDR_STACK, MULS_DEFERRED)              \
    P(T, LDR_STACK, SUB_IMMEDIATE)                                                                 \
    P(T, LITERAL, LDRH_OFFSET) P(T, LITERAL, LDR_INDEX) P(T, LITERAL, LDR_OFFSET)                  \
    P(T, LITERAL, LITERAL) P(T, LITERAL, MOVS_LSL) P(T, LITERAL, MOV_LSL)                          \
    P(T, LITERAL, SUB_IMMEDIATE)                                                                   \
    P(T, MLA, MLA)                                                                                 \
    P(X, MOVS_LSL, ADD_REGISTER) P(T, MOVS_LSL, BRANCH_IF_NE) P(T, MOVS_LSL, BRANCH_IF_PL)         \
    P(T, MOVS_LSL, LDRH_INDEX) P(T, MOVS_LSL, LDR_INDEX) P(X, MOVS_LSL, SUB_IMMEDIATE)             \
    P(T, MOVS_LSR, BRANCH_IF_CC) P(T, MOVS_LSR, BRANCH_IF_EQ)                                      \
    P(X, MOV_ASR, CMP_SUB_IMMEDIATE_IF_LT) P(X, MOV_ASR, MOV_ASR) P(X, MOV_ASR, MOV_LSL)           \
    P(X, MOV_ASR, SUB_IMMEDIATE)                                                                   \
    P(X, MOV_LSL, ADDS_REGISTER) P(X, MOV_LSL, ADD_REGISTER) P(T, MOV_LSL, BRANCH_IF_EQ)           \
    P(X, MOV_LSL, MOVS_LSR) P(X, MOV_LSL, MOV_ASR) P(X, MOV_LSL, MOV_LSL) P(X, MOV_LSL, MOV_LSR)   \
    P(X, MOV_LSL, SUB_IMMEDIATE) P(X, MOV_LSL, SUB_REGISTER)                                       \
    P(X, MOV_LSR, ADD_REGISTER) P(T, MOV_LSR, CMP_REGISTER_BRANCH_IF_HI)                           \
    P(T, MOV_LSR, LDRSB_INDEX) P(X, MOV_LSR, MOV_LSL) P(X, MOV_LSR, MOV_LSR)                       \
    P(X, MOV_LSR, SUB_IMMEDIATE)                                                                   \
    P(X, MRS, AND_IMMEDIATE) P(T, MRS, PUSH_SCATTERED_4)                                           \
    P(T, MSR, POP_3) P(T, MSR, POP_SCATTERED_4) P(T, MSR, STRH_OFFSET)                             \
    P(T, MUL, ADD_REGISTER) P(T, MUL, AND_IMMEDIATE) P(T, MUL, LDRH_OFFSET) P(T, MUL, MOV_LSR)     \
    P(T, MULS_DEFERRED, LDR_STACK)                                                                 \
    P(T, ORRS_REGISTER, STR_OFFSET)                                                                \
    P(T, ORR_IMMEDIATE, MSR) P(T, ORR_IMMEDIATE, STRH_OFFSET) P(X, ORR_IMMEDIATE, SUB_IMMEDIATE)   \
    P(T, ORR_LSL, MUL) P(T, ORR_LSL, STRH_AFTER)                                                   \
    P(X, ORR_REGISTER, CMPS_REGISTER) P(T, ORR_REGISTER, STRH_OFFSET)                              \
    P(X, ORR_REGISTER, SUB_IMMEDIATE)                                                              \
    P(T, POP_1, POP_AND_RETURN) P(T, POP_1, SUB_IMMEDIATE)                                         \
    P(T, POP_3, POP_AND_RETURN)                                                                    \
    P(T, POP_4, POP_AND_RETURN) P(T, POP_4, SUB_IMMEDIATE)                                         \
    P(T, POP_SCATTERED_6, RESUME)                                                                  \
    P(T, PUSH_1, SUB_IMMEDIATE)                                                                    \
    P(T, PUSH_2, SUB_IMMEDIATE)                                                                    \
    P(T, PUSH_4, CMP_REGISTER_BRANCH_IF_LT) P(T, PUSH_4, SUB_IMMEDIATE)                            \
    P(T, PUSH_5, SUB_IMMEDIATE)                                                                    \
    P(T, PUSH_SCATTERED_6, SUB_IMMEDIATE)                                                          \
    P(T, RAM_LITERAL, AND_ASR) P(T, RAM_LITERAL, LDRB_OFFSET) P(T, RAM_LITERAL, LDR_OFFSET)        \
    P(T, RAM_LITERAL, RAM_LITERAL) P(T, RAM_LITERAL, SUB_IMMEDIATE)                                \
    P(X, RSB_LSR, MOV_ASR)                                                                         \
    P(T, STM_8, SUBS_BRANCH_IF_HI)                                                                 \
    P(T, STM_SCATTERED_6, SUBS_BRANCH_IF_PL)                                                       \
    P(T, STM_SCATTERED_8, SUBS_BRANCH_IF_HI) P(T, STM_SCATTERED_8, SUBS_BRANCH_IF_NE)              \
    P(T, STRB_INDEX, SUB_IMMEDIATE)                                                                \
    P(T, STRB_OFFSET, LDR_OFFSET) P(T, STRB_OFFSET, STRB_OFFSET) P(T, STRB_OFFSET, SUB_IMMEDIATE)  \
    P(T, STRH_AFTER, LDR_AFTER) P(T, STRH_AFTER, SUBS_BRANCH_IF_GT)                                \
    P(T, STRH_OFFSET, SUB_IMMEDIATE)                                                               \
    P(T, STR_BEFORE, SUB_IMMEDIATE)                                                                \
    P(T, STR_OFFSET, COPYS) P(T, STR_OFFSET, LDR_OFFSET) P(T, STR_OFFSET, LDR_STACK)               \
    P(T, STR_OFFSET, MOV_LSR) P(T, STR_OFFSET, STR_OFFSET) P(T, STR_OFFSET, SUB_IMMEDIATE)         \
    P(T, STR_STACK, LDR_OFFSET) P(T, STR_STACK, LDR_STACK) P(T, STR_STACK, LONG_CALL)              \
    P(T, STR_STACK, STR_STACK) P(T, STR_STACK, SUB_IMMEDIATE)                                      \
    P(T, SUBS_IMMEDIATE, LDRB_OFFSET) P(T, SUBS_IMMEDIATE, LDR_OFFSET)                             \
    P(T, SUBS_IMMEDIATE, LONG_CALL) P(T, SUBS_IMMEDIATE, ONLY_IF_GE)                               \
    P(T, SUBS_IMMEDIATE, STRH_OFFSET) P(T, SUBS_IMMEDIATE, STR_OFFSET)                             \
    P(T, SUBS_IMMEDIATE, STR_STACK) P(X, SUBS_IMMEDIATE, SUB_IMMEDIATE)                            \
    P(T, SUBS_REGISTER, LDR_OFFSET)                                                                \
    P(X, SUB_IMMEDIATE, ADDS_REGISTER) P(X, SUB_IMMEDIATE, ADD_LSL)                                \
    P(X, SUB_IMMEDIATE, ADD_REGISTER) P(X, SUB_IMMEDIATE, AND_REGISTER)                            \
    P(T, SUB_IMMEDIATE, BRANCH) P(T, SUB_IMMEDIATE, BRANCH_IF_EQ)                                  \
    P(T, SUB_IMMEDIATE, BRANCH_IF_NE) P(X, SUB_IMMEDIATE, CMPS_IMMEDIATE)                          \
    P(X, SUB_IMMEDIATE, CMPS_REGISTER) P(T, SUB_IMMEDIATE, CMP_IMMEDIATE_BRANCH_IF_EQ)             \
    P(T, SUB_IMMEDIATE, CMP_IMMEDIATE_BRANCH_IF_HI)                                                \
    P(T, SUB_IMMEDIATE, CMP_IMMEDIATE_BRANCH_IF_NE) P(T, SUB_IMMEDIATE, CMP_REGISTER_BRANCH_IF_EQ) \
    P(T, SUB_IMMEDIATE, CMP_REGISTER_BRANCH_IF_GT) P(T, SUB_IMMEDIATE, CMP_REGISTER_BRANCH_IF_NE)  \
    P(X, SUB_IMMEDIATE, COPYS) P(T, SUB_IMMEDIATE, EXCHANGE) P(T, SUB_IMMEDIATE, LDRB_OFFSET)      \
    P(T, SUB_IMMEDIATE, LDRH_OFFSET) P(T, SUB_IMMEDIATE, LDR_OFFSET)                               \
    P(T, SUB_IMMEDIATE, LDR_PC_OFFSET) P(T, SUB_IMMEDIATE, LDR_STACK) P(T, SUB_IMMEDIATE, LITERAL) \
    P(T, SUB_IMMEDIATE, LONG_CALL) P(X, SUB_IMMEDIATE, MOVS_LSL)                                   \
    P(X, SUB_IMMEDIATE, MOVS_SHIFT_REGISTER) P(X, SUB_IMMEDIATE, MOV_ASR)                          \
    P(X, SUB_IMMEDIATE, MOV_LSL) P(X, SUB_IMMEDIATE, MOV_LSR) P(T, SUB_IMMEDIATE, MUL)             \
    P(X, SUB_IMMEDIATE, ORR_IMMEDIATE) P(T, SUB_IMMEDIATE, POP_4) P(T, SUB_IMMEDIATE, RAM_LITERAL) \
    P(X, SUB_IMMEDIATE, RSBS_IMMEDIATE) P(T, SUB_IMMEDIATE, STRB_OFFSET)                           \
    P(T, SUB_IMMEDIATE, STR_OFFSET) P(T, SUB_IMMEDIATE, STR_STACK)                                 \
    P(T, SUB_IMMEDIATE, SUBS_BRANCH_IF_EQ) P(X, SUB_IMMEDIATE, SUBS_IMMEDIATE)                     \
    P(X, SUB_IMMEDIATE, SUB_IMMEDIATE) P(X, SUB_IMMEDIATE, SUB_REGISTER)                           \
    P(X, SUB_IMMEDIATE, TSTS_REGISTER)                                                             \
    P(T, SUB_IMMEDIATE_IF_HI, BRANCH_IF_HI)                                                        \
    P(X, SUB_REGISTER, MOV_LSL) P(T, SUB_REGISTER, MUL) P(X, SUB_REGISTER, SUB_IMMEDIATE)          \
    P(T, TSTS_IMMEDIATE, BRANCH_IF_EQ)                                                             \
    P(T, TSTS_REGISTER, BRANCH_IF_EQ) P(T, TSTS_REGISTER, BRANCH_IF_NE)
/* clang-format on */

#endif
