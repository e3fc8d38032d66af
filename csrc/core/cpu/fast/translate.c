/* Chooses each instruction's kind of op. Whatever is rare or odd is left to the exact stepper. */
#include "core/cpu/fast/translate.h"

#include "core/machine.h"

enum {
    /* This near the end of a region or of a cartridge burst, in bytes, the pipeline or the
     * prefetcher reaches past it. Only the exact stepper knows what happens then. */
    EDGE = 32,

    SLOWEST_WORD = SLOWEST_FIRST_ACCESS + SLOWEST_NEXT_ACCESS,
    SLOWEST_NEXT_WORD = 2 * SLOWEST_NEXT_ACCESS,
    SLOWEST_REFILL = 1 + SLOWEST_WORD + 2 * SLOWEST_NEXT_WORD,
    SLOWEST_MULTIPLY = 6,
};

/* The instruction that is being translated, and the op that it becomes. */
typedef struct {
    const CodeSource *source;
    const Instruction *instruction;
    u32 pc; /* as the instruction reads it, from the page's start */
    Op *op;
} Site;

static u32 source_opcode(const CodeSource *source, unsigned index) {
    unsigned size = source_opcode_size(source);
    return load_sized(source->memory + source->start + index * size, size);
}

u8 source_page_slot(const CodeSource *source, u32 offset) {
    return (u8)code_page_slot((source->base + source->start + offset) | source->timing->thumb);
}

Instruction source_instruction(const CodeSource *source, unsigned index) {
    Instruction instruction = {.condition = IF_ALWAYS};
    if (source->start + (index + 1) * source_opcode_size(source) <= source->size)
        decode(source_opcode(source, index), source->timing->thumb, &instruction);
    return instruction;
}

/* While ops run, r[PC] holds the page's address. An op that reads the PC therefore folds its own
 * offset in the page into its immediate. This is that offset, or 0 for another register. */
static u32 bias_of(const Site *site, unsigned index) {
    return index != PC ? 0 : site->instruction->aligns_pc ? site->pc & ~3u : site->pc;
}

static void set_register_operand(const Site *site) {
    const Instruction *instruction = site->instruction;
    site->op->rm = instruction->rm;
    site->op->shift = instruction->shift;
    site->op->amount = instruction->amount;
    site->op->rs = instruction->rs;
}

static bool is_plain_register(const Instruction *instruction) {
    return instruction->operand == OPERAND_REGISTER && instruction->amount == 0;
}

static OperandForm operand_form(const Instruction *instruction) {
    if (instruction->operand == OPERAND_IMMEDIATE)
        return instruction->amount && instruction->sets_flags &&
                       !alu_is_arithmetic(instruction->operation)
                   ? BY_ROTATED
                   : BY_IMMEDIATE;
    if (instruction->operand == OPERAND_REGISTER_SHIFT)
        return BY_SHIFT_REGISTER;
    if (instruction->amount == 0)
        return BY_REGISTER;
    return instruction->amount < 32 && instruction->shift <= SHIFT_ASR ? BY_LSL + instruction->shift
                                                                       : BY_ANY_SHIFT;
}

/* An ALU instruction that writes the PC: a return, or a jump through a table. */
static Kind translate_computed_jump(const Site *site) {
    const Instruction *instruction = site->instruction;
    Op *op = site->op;
    if (instruction->operation == ALU_MOV && is_plain_register(instruction)) {
        op->rn = instruction->rm;
        op->immediate = bias_of(site, op->rn);
        return instruction->sets_flags ? KIND_RESUME : KIND_JUMP;
    }
    bool subtracts = instruction->operation == ALU_SUB;
    if (!subtracts && instruction->operation != ALU_ADD)
        return KIND_STEPPER;
    if (instruction->operand == OPERAND_IMMEDIATE) {
        op->immediate = bias_of(site, op->rn) + (subtracts ? 0 - op->immediate : op->immediate);
        return instruction->sets_flags ? KIND_RESUME : KIND_JUMP;
    }
    if (instruction->sets_flags || instruction->operand != OPERAND_REGISTER ||
        instruction->rm == PC)
        return KIND_STEPPER;
    set_register_operand(site);
    op->indexing = INDEX_BEFORE | (subtracts ? INDEX_DESCENDS : 0);
    return KIND_JUMP_INDEXED;
}

/* An ALU instruction that reads the PC, to form an address. */
static Kind translate_address(const Site *site) {
    const Instruction *instruction = site->instruction;
    bool immediate = instruction->operand == OPERAND_IMMEDIATE;
    site->op->rn = PC;
    site->op->immediate = 0 - bias_of(site, PC);
    if (instruction->operation == ALU_ADD && immediate)
        site->op->immediate -= instruction->immediate;
    else if (instruction->operation == ALU_SUB && immediate)
        site->op->immediate += instruction->immediate;
    else if (instruction->operation != ALU_MOV || !is_plain_register(instruction))
        return KIND_STEPPER;
    return instruction->sets_flags ? KIND_STEPPER : KIND_SUB_IMMEDIATE;
}

/* MOV, MVN and ADD of an immediate become a SUB, CMN a CMP, and BIC an AND. With fewer kinds in
 * use, the host predicts their handlers better, and the fused pairs cover more code. */
static Kind translate_immediate(const Site *site) {
    AluOperation operation = site->instruction->operation;
    bool sets_flags = site->instruction->sets_flags;
    Op *op = site->op;
    /* Adding n and subtracting -n set the same flags, except for 0 and 0x80000000. */
    bool negates = !sets_flags || (op->immediate != 0 && op->immediate != 1u << 31);
    if (alu_ignores_rn(operation)) {
        op->rn = ZERO;
        op->immediate = 0 - (operation == ALU_MVN ? ~op->immediate : op->immediate);
        return sets_flags ? KIND_COPYS : KIND_SUB_IMMEDIATE;
    }
    if (operation == ALU_BIC) {
        op->immediate = ~op->immediate;
        operation = ALU_AND;
    } else if ((operation == ALU_ADD || operation == ALU_CMN) && negates) {
        op->immediate = 0 - op->immediate;
        operation = operation == ALU_ADD ? ALU_SUB : ALU_CMP;
    }
    return alu_kind(operation, BY_IMMEDIATE, sets_flags);
}

/* Making room on the stack has kinds of its own, which look out for an overflow. */
static Kind translate_stack_move(const Site *site) {
    const Instruction *instruction = site->instruction;
    bool subtracts = instruction->operation == ALU_SUB;
    if (instruction->operand != OPERAND_IMMEDIATE) {
        site->op->rm = instruction->rm;
        return subtracts ? KIND_SUB_STACK : KIND_ADD_STACK;
    }
    if (!stack_descent(subtracts ? instruction->immediate : 0 - instruction->immediate))
        return translate_immediate(site);
    site->op->immediate = subtracts ? instruction->immediate : 0 - instruction->immediate;
    return KIND_GROW_STACK;
}

static Kind translate_alu(const Site *site) {
    const Instruction *instruction = site->instruction;
    OperandForm form = operand_form(instruction);
    if (instruction->rd == PC)
        return translate_computed_jump(site);
    if (site->source->checks_stack && moves_stack_pointer(instruction))
        return translate_stack_move(site);
    if ((instruction->rn == PC && !alu_ignores_rn(instruction->operation)) ||
        (form >= BY_REGISTER && instruction->rm == PC) ||
        (form == BY_SHIFT_REGISTER && instruction->rs == PC))
        return translate_address(site);
    if (form == BY_IMMEDIATE)
        return translate_immediate(site);
    if (form == BY_REGISTER && instruction->operation == ALU_MOV) {
        site->op->rn = instruction->rm;
        return instruction->sets_flags ? KIND_COPYS : KIND_SUB_IMMEDIATE;
    }
    if (form >= BY_REGISTER)
        set_register_operand(site);
    return alu_kind(instruction->operation, form, instruction->sets_flags);
}

static Kind translate_multiply(const Site *site) {
    const Instruction *instruction = site->instruction;
    bool is_long = instruction->form == FORM_MULTIPLY_LONG;
    bool uses_rn = is_long || instruction->accumulates;
    if (instruction->rd == PC || instruction->rm == PC || instruction->rs == PC ||
        (uses_rn && (instruction->rn == PC || instruction->sets_flags)))
        return KIND_STEPPER;
    set_register_operand(site);
    if (is_long)
        return KIND_UMULL + 2 * instruction->is_signed + instruction->accumulates;
    return instruction->accumulates ? KIND_MLA : instruction->sets_flags ? KIND_MULS : KIND_MUL;
}

static Kind translate_psr(const Site *site) {
    const Instruction *instruction = site->instruction;
    Op *op = site->op;
    if (instruction->form == FORM_READ_PSR) {
        op->reads_spsr = instruction->privileged;
        return instruction->rd == PC ? KIND_STEPPER : KIND_MRS;
    }
    bool immediate = instruction->operand == OPERAND_IMMEDIATE;
    op->psr_fields =
        (u8)(instruction->operation | (instruction->privileged ? PSR_FIELDS_OF_SPSR : 0));
    /* An MSR from the PC is left to the stepper, so here the PC can mean "use the immediate". */
    op->rn = immediate ? PC : instruction->rm;
    return immediate || (is_plain_register(instruction) && instruction->rm != PC) ? KIND_MSR
                                                                                  : KIND_STEPPER;
}

static AddressForm set_address(const Site *site) {
    const Instruction *instruction = site->instruction;
    Op *op = site->op;
    if (instruction->operand == OPERAND_IMMEDIATE) {
        op->immediate = bias_of(site, op->rn) + (instruction->descends ? 0 - instruction->immediate
                                                                       : instruction->immediate);
        return !instruction->write_back ? AT_OFFSET : instruction->pre_index ? AT_BEFORE : AT_AFTER;
    }
    set_register_operand(site);
    op->indexing = (instruction->pre_index ? INDEX_BEFORE : 0) |
                   (instruction->descends ? INDEX_DESCENDS : 0) |
                   (instruction->write_back ? INDEX_WRITES_BACK : 0);
    if (op->indexing != INDEX_BEFORE || op->shift > SHIFT_LSR || op->amount == 32 || op->rn == PC)
        return AT_ANY;
    return op->shift == SHIFT_LSR ? AT_FRACTION : op->amount ? AT_SCALED : AT_INDEX;
}

/* An LDR from a literal pool. Its address is known, so a word of ROM is copied into the op. */
static Kind translate_literal(const Site *site) {
    const CodeSource *source = site->source;
    u32 offset = source->start + site->op->immediate;
    if (source->reads_watched || offset % 4 || offset >= (source->size & ~3u) ||
        (source->base == ROM_BASE && offset < CART_PLAIN_START))
        return KIND_LDR_OFFSET;
    if (!source->ram_marks) {
        site->op->immediate = load32(source->memory + offset);
        return KIND_LITERAL;
    }
    u32 in_ram = ram_offset(source->base + offset);
    if (source->ram_marks[in_ram / 4] & MARK_READ)
        return KIND_LDR_OFFSET;
    site->op->immediate = in_ram;
    return KIND_RAM_LITERAL;
}

static Kind translate_transfer(const Site *site) {
    const Instruction *instruction = site->instruction;
    bool loads = instruction->form == FORM_LOAD;
    if ((instruction->rn == PC && instruction->write_back) ||
        (instruction->operand != OPERAND_IMMEDIATE && instruction->rm == PC))
        return KIND_STEPPER;
    AddressForm form = set_address(site);
    if (instruction->rd == PC) {
        if (!loads || instruction->size != 4 || form == AT_BEFORE)
            return KIND_STEPPER;
        return form == AT_OFFSET  ? KIND_LDR_PC_OFFSET
               : form == AT_AFTER ? KIND_LDR_PC_AFTER
                                  : KIND_LDR_PC_ANY;
    }
    if (loads && form == AT_OFFSET && instruction->rn == PC && instruction->size == 4)
        return translate_literal(site);
    Kind bytes = !loads                   ? KIND_STRB_OFFSET
                 : instruction->is_signed ? KIND_LDRSB_OFFSET
                                          : KIND_LDRB_OFFSET;
    return bytes + instruction->size / 2 * AT_COUNT + form;
}

static Kind translate_swap(const Site *site) {
    const Instruction *instruction = site->instruction;
    site->op->rm = instruction->rm;
    bool uses_pc = instruction->rd == PC || instruction->rn == PC || instruction->rm == PC;
    return uses_pc || instruction->size != 4 || site->source->timing->prefetches ? KIND_STEPPER
                                                                                 : KIND_SWP;
}

static Kind translate_multiple(const Site *site) {
    const Instruction *instruction = site->instruction;
    Op *op = site->op;
    bool loads = instruction->form == FORM_LOAD_MULTIPLE;
    u32 list = instruction->immediate, base = 1u << instruction->rn;
    bool stores_new_base = !loads && instruction->write_back && list & base && list & (base - 1);
    if (!list || instruction->privileged || instruction->rn == PC || stores_new_base ||
        (!loads && list >> PC))
        return KIND_STEPPER;
    int bytes = 4 * (int)count_bits(list);
    op->list_shape = (u8)(16 * highest_bit(list) + count_bits(list) - 1);
    op->list = list & ~(1u << PC);
    op->lowest = (i8)((instruction->descends ? -bytes : 0) +
                      4 * (instruction->pre_index != instruction->descends));
    op->moved = (i8)(!instruction->write_back ? 0 : instruction->descends ? -bytes : bytes);
    return !loads ? KIND_STM : list >> PC ? KIND_LDM_PC : KIND_LDM;
}

static Kind translate_branch(const Site *site) {
    Op *op = site->op;
    op->immediate += bias_of(site, op->rn);
    const CodeTiming *timing = site->source->timing;
    if (op->rn != PC) /* the second half of Thumb's BL */
        return KIND_CALL;
    if (site->instruction->links || op->immediate >= CODE_PAGE_SIZE) {
        op->page_slot = source_page_slot(site->source, op->immediate);
        return site->instruction->links ? KIND_FIXED_CALL : KIND_FIXED_JUMP;
    }
    op->distance = (i16)(op->immediate / timing->size - op_index(op));
    op->cost = (i16)(timing->refill - op->distance * timing->step);
    return KIND_BRANCH;
}

static Kind translate_instruction(const Site *site) {
    const Instruction *instruction = site->instruction;
    if (instruction->condition == IF_NEVER)
        return KIND_NOTHING;
    switch (instruction->form) {
    case FORM_ALU: return translate_alu(site);
    case FORM_MULTIPLY:
    case FORM_MULTIPLY_LONG: return translate_multiply(site);
    case FORM_READ_PSR:
    case FORM_WRITE_PSR: return translate_psr(site);
    case FORM_LOAD:
    case FORM_STORE: return translate_transfer(site);
    case FORM_SWAP: return translate_swap(site);
    case FORM_LOAD_MULTIPLE:
    case FORM_STORE_MULTIPLE: return translate_multiple(site);
    case FORM_BRANCH: return translate_branch(site);
    case FORM_EXCHANGE:
        site->op->rn = instruction->rm;
        site->op->immediate = bias_of(site, instruction->rm);
        return instruction->rm == LR ? KIND_RETURN : KIND_EXCHANGE;
    case FORM_SWI: return KIND_SWI;
    default: return KIND_STEPPER;
    }
}

/* The most cycles that an instruction's data accesses and internal cycles can take. */
static unsigned slowest_data_cycles(const Instruction *instruction, const Op *op) {
    unsigned access = instruction->size == 4 ? SLOWEST_WORD : SLOWEST_FIRST_ACCESS;
    switch (instruction->form) {
    case FORM_ALU: return instruction->operand == OPERAND_REGISTER_SHIFT;
    case FORM_MULTIPLY:
    case FORM_MULTIPLY_LONG: return SLOWEST_MULTIPLY;
    case FORM_LOAD: return access + 1;
    case FORM_SWAP: return 3;
    case FORM_STORE: return instruction->size == 4 ? SLOWEST_NEXT_WORD : SLOWEST_NEXT_ACCESS;
    case FORM_LOAD_MULTIPLE:
    case FORM_STORE_MULTIPLE: return access + (op_count(op) - 1) * SLOWEST_NEXT_WORD + 1;
    default: return 0;
    }
}

static unsigned worst_cycles(const Site *site) {
    const CodeTiming *timing = site->source->timing;
    const Op *op = site->op;
    if (op->kind == KIND_NOTHING)
        return (unsigned)timing->step;
    if (op->kind == KIND_LITERAL || op->kind == KIND_RAM_LITERAL)
        return (unsigned)(timing->literal + timing->prefetches + timing->step);
    if (op->kind == KIND_BRANCH)
        return (unsigned)(timing->refill + timing->prefetches);
    unsigned gap = slowest_data_cycles(site->instruction, op);
    if (op_jumps(op))
        return gap + SLOWEST_REFILL;
    return (gap ? gap + timing->prefetches + (unsigned)timing->restart : 0) +
           (unsigned)timing->step;
}

static bool is_at_edge(const CodeSource *source, u32 offset) {
    return offset + EDGE >= source->size || offset % ROM_BURST >= ROM_BURST - EDGE;
}

/* The stepper reports a jump to null or to blank RAM, so it must be the one to make it. Any zero in
 * RAM counts, since the words after it may be cleared while its op lasts. */
static bool is_no_program(const CodeSource *source, unsigned index) {
    return source->ram_marks ? !source_opcode(source, index)
                             : !(source->base | source->start | index);
}

static bool is_observed(const CodeSource *source, unsigned index) {
    unsigned size = source_opcode_size(source);
    u32 address = source->base + source->start + index * size;
    return marker_of(source_opcode(source, index), source->timing->thumb) ||
           (source->debugged && debug_watches_code_in(source->debugged, address, size));
}

Op blank_op(const CodeTiming *timing, unsigned index) {
    unsigned at = index * (unsigned)timing->step;
    Op op = {.fetch_time = (u16)at,
             .lead_spent = (u16)(at - index),
             .block_end = NO_BLOCK,
             .condition = IF_ALWAYS};
    if (index == CODE_PAGE_SIZE / timing->size) {
        op.kind = KIND_PAGE_END;
        op.handler = handler_of(timing, KIND_PAGE_END);
        op.block_end = op.fetch_time;
    }
    return op;
}

void translate(const CodeSource *source, unsigned index, Op *op) {
    unsigned size = source_opcode_size(source);
    *op = blank_op(source->timing, index);
    op->kind = KIND_STEPPER;
    u32 offset = source->start + index * size;
    if (is_at_edge(source, offset) || is_no_program(source, index))
        return;
    op->block_end = op->fetch_time;
    if (is_observed(source, index))
        return;
    Instruction instruction = source_instruction(source, index);
    Site site = {source, &instruction, (index + 2) * size, op};
    op->immediate = instruction.immediate;
    op->rd = instruction.rd;
    op->rn = instruction.rn;
    op->kind = translate_instruction(&site);
    if (op->kind == KIND_STEPPER)
        return;
    op->worst = (u8)worst_cycles(&site);
    op->block_end = op->fetch_time + op->worst;
    op->condition = MIN(instruction.condition, IF_ALWAYS);
}
