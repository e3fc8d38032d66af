/* Chooses each instruction's kind of op. Whatever is rare or odd stays KIND_EXACT. */
#include "core/cpu/fast/translate.h"

#include "core/machine.h"

enum {
    /* This close to the end of a region or of a cartridge burst, fetches stop being regular. */
    EDGE = 32,

    SLOWEST_WORD = SLOWEST_FIRST_ACCESS + SLOWEST_NEXT_ACCESS,
    SLOWEST_NEXT_WORD = 2 * SLOWEST_NEXT_ACCESS,
    SLOWEST_REFILL = 1 + SLOWEST_WORD + 2 * SLOWEST_NEXT_WORD,
    SLOWEST_MULTIPLY = 6,
};

/* Where an instruction stands. */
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

Instruction source_instruction(const CodeSource *source, unsigned index) {
    Instruction instruction = {.condition = IF_ALWAYS};
    if (source->start + (index + 1) * source_opcode_size(source) <= source->size)
        decode(source_opcode(source, index), source->thumb, &instruction);
    return instruction;
}

/* What reading a register adds to r[index], which for the PC is the page's address. */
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
    if (instruction->sets_flags)
        return KIND_EXACT;
    if (instruction->operation == ALU_MOV && is_plain_register(instruction)) {
        op->rn = instruction->rm;
        op->immediate = bias_of(site, op->rn);
        return KIND_JUMP;
    }
    if (instruction->operation != ALU_ADD || instruction->rn != PC || instruction->rm == PC ||
        instruction->operand != OPERAND_REGISTER || instruction->shift != SHIFT_LSL)
        return KIND_EXACT;
    set_register_operand(site);
    return KIND_JUMP_INDEXED;
}

/* An ALU instruction that reads the PC, to form an address. */
static Kind translate_address(const Site *site) {
    const Instruction *instruction = site->instruction;
    bool immediate = instruction->operand == OPERAND_IMMEDIATE;
    site->op->rn = PC;
    site->op->immediate = bias_of(site, PC);
    if (instruction->operation == ALU_ADD && immediate)
        site->op->immediate += instruction->immediate;
    else if (instruction->operation == ALU_SUB && immediate)
        site->op->immediate -= instruction->immediate;
    else if (instruction->operation != ALU_MOV || !is_plain_register(instruction))
        return KIND_EXACT;
    return instruction->sets_flags ? KIND_EXACT : KIND_ADD_IMMEDIATE;
}

static Kind translate_alu(const Site *site) {
    const Instruction *instruction = site->instruction;
    OperandForm form = operand_form(instruction);
    if (instruction->rd == PC)
        return translate_computed_jump(site);
    if ((instruction->rn == PC && !alu_ignores_rn(instruction->operation)) ||
        (form >= BY_REGISTER && instruction->rm == PC) ||
        (form == BY_SHIFT_REGISTER && instruction->rs == PC))
        return translate_address(site);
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
        return KIND_EXACT;
    set_register_operand(site);
    if (is_long)
        return KIND_UMULL + 2 * instruction->is_signed + instruction->accumulates;
    return instruction->accumulates ? KIND_MLA : instruction->sets_flags ? KIND_MULS : KIND_MUL;
}

static Kind translate_psr(const Site *site) {
    const Instruction *instruction = site->instruction;
    Op *op = site->op;
    if (instruction->form == FORM_READ_PSR) {
        op->rn = instruction->privileged;
        return instruction->rd == PC ? KIND_EXACT : KIND_MRS;
    }
    /* rd has the fields and which PSR; rn is the PC for an immediate. */
    bool immediate = instruction->operand == OPERAND_IMMEDIATE;
    op->rd = (u8)(instruction->operation << 1 | instruction->privileged);
    op->rn = immediate ? PC : instruction->rm;
    return !immediate && instruction->rm == PC ? KIND_EXACT : KIND_MSR;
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
    if (op->indexing != INDEX_BEFORE || op->shift != SHIFT_LSL || op->rn == PC)
        return AT_ANY;
    return op->amount ? AT_SCALED : AT_INDEX;
}

/* A word of a literal pool in ROM is part of the op. */
static bool fold_literal(const Site *site) {
    const CodeSource *source = site->source;
    u32 offset = source->start + site->op->immediate;
    if (!source->constant || site->op->rn != PC || site->instruction->size != 4 || offset % 4 ||
        offset >= (source->size & ~3u) || (source->base == ROM_BASE && offset < CART_PLAIN_START))
        return false;
    site->op->immediate = load32(source->memory + offset);
    return true;
}

static Kind translate_transfer(const Site *site) {
    const Instruction *instruction = site->instruction;
    bool loads = instruction->form == FORM_LOAD;
    if ((instruction->rn == PC && instruction->write_back) ||
        (instruction->operand != OPERAND_IMMEDIATE && instruction->rm == PC))
        return KIND_EXACT;
    AddressForm form = set_address(site);
    if (instruction->rd == PC) {
        if (!loads || instruction->size != 4 || form == AT_BEFORE)
            return KIND_EXACT;
        return form == AT_OFFSET  ? KIND_LDR_PC_OFFSET
               : form == AT_AFTER ? KIND_LDR_PC_AFTER
                                  : KIND_LDR_PC_ANY;
    }
    if (loads && form == AT_OFFSET && fold_literal(site))
        return KIND_LITERAL;
    Kind bytes = !loads                   ? KIND_STRB_OFFSET
                 : instruction->is_signed ? KIND_LDRSB_OFFSET
                                          : KIND_LDRB_OFFSET;
    return bytes + instruction->size / 2 * AT_COUNT + form;
}

static Kind translate_multiple(const Site *site) {
    const Instruction *instruction = site->instruction;
    Op *op = site->op;
    bool loads = instruction->form == FORM_LOAD_MULTIPLE;
    u32 list = instruction->immediate, base = 1u << instruction->rn;
    bool stores_new_base = !loads && instruction->write_back && list & base && list & (base - 1);
    if (!list || instruction->privileged || instruction->rn == PC || stores_new_base ||
        (!loads && list >> PC))
        return KIND_EXACT;
    int bytes = 4 * (int)count_bits(list);
    op->rd = (u8)count_bits(list);
    op->list = list & ~(1u << PC);
    op->lowest = (i8)((instruction->descends ? -bytes : 0) +
                      4 * (instruction->pre_index != instruction->descends));
    op->moved = (i8)(!instruction->write_back ? 0 : instruction->descends ? -bytes : bytes);
    return !loads ? KIND_STM : list >> PC ? KIND_LDM_PC : KIND_LDM;
}

static Kind translate_branch(const Site *site) {
    Op *op = site->op;
    op->immediate += bias_of(site, op->rn);
    if (site->instruction->links)
        return KIND_CALL;
    if (op->immediate >= CODE_PAGE_SIZE)
        return KIND_JUMP;
    op->distance = (i32)(op->immediate / source_opcode_size(site->source)) - op->index;
    return KIND_BRANCH;
}

static Kind translate_instruction(const Site *site) {
    const Instruction *instruction = site->instruction;
    if (instruction->condition == IF_NEVER) {
        site->op->condition = IF_ALWAYS;
        return KIND_NOTHING;
    }
    switch (instruction->form) {
    case FORM_ALU: return translate_alu(site);
    case FORM_MULTIPLY:
    case FORM_MULTIPLY_LONG: return translate_multiply(site);
    case FORM_READ_PSR:
    case FORM_WRITE_PSR: return translate_psr(site);
    case FORM_LOAD:
    case FORM_STORE: return translate_transfer(site);
    case FORM_LOAD_MULTIPLE:
    case FORM_STORE_MULTIPLE: return translate_multiple(site);
    case FORM_BRANCH: return translate_branch(site);
    case FORM_EXCHANGE:
        site->op->rn = instruction->rm;
        site->op->immediate = bias_of(site, instruction->rm);
        return KIND_EXCHANGE;
    default: return KIND_EXACT;
    }
}

/* The most that its data accesses and internal cycles take. */
static unsigned slowest_gap(const Instruction *instruction, const Op *op) {
    unsigned access = instruction->size == 4 ? SLOWEST_WORD : SLOWEST_FIRST_ACCESS;
    switch (instruction->form) {
    case FORM_ALU: return instruction->operand == OPERAND_REGISTER_SHIFT;
    case FORM_MULTIPLY:
    case FORM_MULTIPLY_LONG: return SLOWEST_MULTIPLY;
    case FORM_LOAD: return access + 1;
    case FORM_STORE: return instruction->size == 4 ? SLOWEST_NEXT_WORD : SLOWEST_NEXT_ACCESS;
    case FORM_LOAD_MULTIPLE:
    case FORM_STORE_MULTIPLE: return access + (op->rd - 1u) * SLOWEST_NEXT_WORD + 1;
    default: return 0;
    }
}

static unsigned worst_cycles(const Site *site) {
    const CodeSource *source = site->source;
    const Op *op = site->op;
    bool in_rom = source->base == ROM_BASE, waits = in_rom || source->base == EWRAM_BASE;
    unsigned fetch = !waits ? 1 : source->thumb ? SLOWEST_NEXT_ACCESS : SLOWEST_NEXT_WORD;
    /* Stopping the prefetcher, and a fetch that is nonsequential, at the shortest sequential. */
    unsigned restart = in_rom ? 1 + SLOWEST_FIRST_ACCESS - 2 : 0;
    unsigned gap = slowest_gap(site->instruction, op);
    if (op->plain == KIND_BRANCH)
        return restart + 3 * fetch;
    if (op->plain > KIND_BRANCH)
        return gap + SLOWEST_REFILL;
    return gap + (gap ? restart : 0) + fetch;
}

static bool is_at_edge(const CodeSource *source, u32 offset) {
    return offset + EDGE >= source->size || offset % ROM_BURST >= ROM_BURST - EDGE;
}

static bool is_observed(const CodeSource *source, unsigned index) {
    unsigned size = source_opcode_size(source);
    u32 address = source->base + source->start + index * size;
    return is_message_marker(source_opcode(source, index), source->thumb) ||
           (source->debugged && debug_watches_code_in(source->debugged, address, size));
}

void translate(const CodeSource *source, unsigned index, Op *op) {
    unsigned size = source_opcode_size(source);
    *op =
        (Op){.kind = KIND_EXACT, .plain = KIND_EXACT, .index = (u16)index, .condition = IF_ALWAYS};
    if (is_at_edge(source, source->start + index * size)) {
        op->reach = UNREACHABLE;
        return;
    }
    if (is_observed(source, index))
        return;
    Instruction instruction = source_instruction(source, index);
    Site site = {source, &instruction, (index + 2) * size, op};
    op->immediate = instruction.immediate;
    op->rd = instruction.rd;
    op->rn = instruction.rn;
    op->condition = instruction.condition;
    op->kind = op->plain = (u16)translate_instruction(&site);
    if (op->plain == KIND_EXACT)
        op->condition = IF_ALWAYS;
    else
        op->worst = (u8)worst_cycles(&site);
}
