/* The tracer that takes the shadow through each instruction and each unit of DMA. */
#include <stdlib.h>

#include "core/debug/faults.h"
#include "core/shadow/shadow.h"

static const Instruction *latest(const Shadow *shadow) {
    return &shadow->gba->debugger.trace.instruction;
}

static Value *own_register(Shadow *shadow, unsigned index) {
    return shadow_register(shadow, shadow->bank, index);
}

static void set_computed(Shadow *shadow, unsigned index, Unset unset) {
    if (index != PC)
        value_set_computed(own_register(shadow, index), shadow->pc, unset);
}

/* ---- Instructions, before they execute ---- */

static bool is_multiple(const Instruction *instruction) {
    return instruction->form == FORM_LOAD_MULTIPLE || instruction->form == FORM_STORE_MULTIPLE;
}

static void check_transfer(Shadow *shadow, const Instruction *instruction) {
    Cpu *cpu = &shadow->gba->hw.cpu;
    unset_report(shadow, GBA_CAUSE_UNSET_ADDRESS, &own_register(shadow, instruction->rn)->unset);
    if (!is_multiple(instruction) && instruction->operand == OPERAND_REGISTER) {
        Unset *offset = &own_register(shadow, instruction->rm)->unset;
        u8 carry = 0;
        if (barrel_shift(offset->bits, instruction->shift, instruction->amount, &carry))
            unset_report(shadow, GBA_CAUSE_UNSET_ADDRESS, offset);
    }
    shadow->sp_before = shadow->sp_after = cpu->r[SP];
    if (instruction->rn != SP || !instruction->write_back)
        return;
    u8 carry = cpu->flags.c;
    u32 size = is_multiple(instruction) ? 4 * count_bits(instruction->immediate)
                                        : read_operand(cpu, instruction, &carry);
    if (instruction->descends)
        unset_move_stack(shadow, cpu->r[SP], cpu->r[SP] - size);
    else if (instruction->form == FORM_LOAD || instruction->form == FORM_LOAD_MULTIPLE)
        shadow->sp_after += size;
}

static void begin_transfer(Shadow *shadow, const Instruction *instruction) {
    shadow->transfers = true;
    shadow->writes_back = instruction->write_back;
    shadow->registers_left = !is_multiple(instruction) ? 1u << instruction->rd
                             : instruction->immediate  ? instruction->immediate
                                                       : 1u << PC;
    if (shadow->purpose == FOR_FAULTS)
        check_transfer(shadow, instruction);
}

static void compute(Shadow *shadow, const Instruction *instruction) {
    Cpu *cpu = &shadow->gba->hw.cpu;
    shadow_compute(shadow, instruction);
    if (LIKELY(shadow->purpose != FOR_FAULTS))
        return;
    if (instruction->rd == PC && instruction->sets_flags) /* the SPSR has no shadow */
        shadow->flags.bits = 0;
    if (moves_stack_pointer(instruction)) {
        u8 carry = 0;
        u32 sp = cpu->r[SP], size = read_operand(cpu, instruction, &carry);
        unset_move_stack(shadow, sp, instruction->operation == ALU_ADD ? sp + size : sp - size);
    }
}

static void multiply(Shadow *shadow, const Instruction *instruction) {
    Unset unset = shadow->purpose == FOR_FAULTS ? unset_multiply(shadow, instruction) : (Unset){0};
    set_computed(shadow, instruction->rd, unset);
    if (instruction->form == FORM_MULTIPLY_LONG)
        set_computed(shadow, instruction->rn, unset);
}

static void enter_exception(Shadow *shadow, unsigned bank) {
    value_set_computed(shadow_register(shadow, bank, LR), shadow->pc, (Unset){0});
    shadow->transfers = false;
}

static void execute(Shadow *shadow, const Instruction *instruction) {
    switch (instruction->form) {
    case FORM_ALU: compute(shadow, instruction); break;
    case FORM_MULTIPLY:
    case FORM_MULTIPLY_LONG: multiply(shadow, instruction); break;
    case FORM_BRANCH:
        if (instruction->links)
            set_computed(shadow, LR, (Unset){0});
        break;
    case FORM_EXCHANGE:
        unset_report(shadow, GBA_CAUSE_UNSET_BRANCH, &own_register(shadow, instruction->rm)->unset);
        break;
    case FORM_READ_PSR:
    case FORM_READ_COPROCESSOR:
    case FORM_ODD_EXCHANGE: set_computed(shadow, instruction->rd, (Unset){0}); break;
    case FORM_WRITE_PSR: shadow->flags.bits = 0; break;
    case FORM_IDLE_COPROCESSOR: break;
    case FORM_SWI:
        paths_note_call(shadow, instruction->immediate);
        enter_exception(shadow, BANK_SUPERVISOR);
        break;
    case FORM_UNDEFINED: enter_exception(shadow, BANK_UNDEFINED); break;
    default: begin_transfer(shadow, instruction);
    }
}

static void on_instruction(Shadow *shadow, const Step *step) {
    const Cpu *cpu = &shadow->gba->hw.cpu;
    const Instruction *instruction = latest(shadow);
    shadow->transfers = false;
    if (!step->passes && !shadow->flags.bits)
        return;
    shadow->pc = cpu->r[PC];
    shadow->bank = bank_of(cpu->control);
    if (UNLIKELY(shadow->flags.bits) && !unset_check_condition(shadow, instruction))
        set_computed(shadow, instruction->rd, (Unset){~0u, shadow->flags.blame});
    else if (step->passes)
        execute(shadow, instruction);
}

/* ---- Their accesses ---- */

/* The register of the next access. With ^ and no return, an LDM or STM moves user mode's. */
static Value *moved_register(Shadow *shadow) {
    const Instruction *instruction = latest(shadow);
    bool returns = instruction->form == FORM_LOAD_MULTIPLE && shadow->registers_left >> PC;
    bool of_user = is_multiple(instruction) && instruction->privileged && !returns;
    return shadow_register(shadow, of_user ? BANK_USER : shadow->bank,
                           lowest_bit(shadow->registers_left));
}

static void write_back(Shadow *shadow) {
    if (shadow->writes_back)
        set_computed(shadow, latest(shadow)->rn, (Unset){0});
    shadow->writes_back = false;
}

static void end_access(Shadow *shadow) {
    shadow->registers_left &= shadow->registers_left - 1;
    shadow->transfers = shadow->registers_left != 0;
    if (!shadow->transfers && shadow->sp_after != shadow->sp_before)
        unset_move_stack(shadow, shadow->sp_before, shadow->sp_after);
}

/* As loaded_value does to the value itself. */
static void rotate_and_extend(Value *value, const Instruction *instruction, u32 address) {
    unsigned size = instruction->size, rotation = 8 * (address & (size - 1));
    value->unset.bits = loaded_value(value->unset.bits, address, size, instruction->is_signed);
    if (UNLIKELY(rotation))
        value_shift(value, instruction->is_signed ? SHIFT_LSR : SHIFT_ROR, rotation);
}

static void on_load(Shadow *shadow, const Step *read) {
    const Instruction *instruction = latest(shadow);
    Value *value = moved_register(shadow);
    if (UNLIKELY(instruction->form == FORM_SWAP)) /* no DMA comes before its store */
        shadow->values[DMA_VALUE] = *own_register(shadow, instruction->rm);
    write_back(shadow);
    shadow_load(shadow, read, value);
    if (!is_multiple(instruction))
        rotate_and_extend(value, instruction, read->address);
    value->literal = instruction->rn == PC;
    if (UNLIKELY(value == &shadow->values[PC])) {
        unset_report(shadow, GBA_CAUSE_UNSET_BRANCH, &value->unset);
        value->tagged = 0;
        shadow->flags.bits = instruction->privileged ? 0 : shadow->flags.bits;
    }
    if (instruction->form != FORM_SWAP)
        end_access(shadow);
}

static void on_store(Shadow *shadow, const Step *write) {
    const Instruction *instruction = latest(shadow);
    shadow->values[PC].made_by = shadow->pc;
    const Value *value =
        instruction->form == FORM_SWAP ? &shadow->values[DMA_VALUE] : moved_register(shadow);
    shadow_store(shadow, write, value, instruction->rn == SP && instruction->write_back);
    write_back(shadow);
    end_access(shadow);
}

static void forget(Value *value) {
    *value = (Value){.tagged = ~0u};
}

static void on_access(Shadow *shadow, const Step *step) {
    Value *held = &shadow->values[DMA_VALUE];
    bool reads = step->kind == STEP_READ;
    if (step->master == MASTER_CPU && shadow->transfers) {
        if (reads)
            on_load(shadow, step);
        else
            on_store(shadow, step);
    } else if (!reads) { /* by DMA, or by an instruction that began before the tracer */
        shadow_store(shadow, step, held, false);
        forget(held); /* DMA from the BIOS writes without reading */
    } else if (step->master != MASTER_CPU) {
        shadow_load(shadow, step, held);
    }
}

static void forget_cpu(Shadow *shadow) {
    for (unsigned i = 0; i < VALUES; i++)
        forget(&shadow->values[i]);
    shadow->values[PC].tagged = shadow->flags.bits = 0;
    shadow->transfers = false;
}

static void follow(GbaTracer *tracer, Gba *gba, const Step *steps, const Step *end) {
    (void)gba;
    Shadow *shadow = (Shadow *)tracer;
    for (const Step *step = steps; step < end; step++) {
        if (LIKELY(step->kind == STEP_INSTRUCTION))
            on_instruction(shadow, step);
        else if (step->kind == STEP_READ || step->kind == STEP_WRITE)
            on_access(shadow, step);
        else if (step->kind == STEP_INTERRUPT)
            enter_exception(shadow, BANK_IRQ);
        else if (step->kind == STEP_RESTART)
            forget_cpu(shadow);
    }
}

/* ---- Its life ---- */

static void restart(Shadow *shadow) {
    forget_cpu(shadow);
    shadow_forget_memory(shadow);
    shadow->call_count = 0;
    memset(shadow->stacks, 0, sizeof shadow->stacks);
}

void shadow_restart(Gba *gba) {
    gba->debugger.prepared.count = 0;
    for (GbaTracer *tracer = gba->debugger.trace.tracers; tracer; tracer = tracer->next)
        if (tracer->follow == follow)
            restart((Shadow *)tracer);
}

Shadow *shadow_find(Gba *gba, Purpose purpose) {
    for (GbaTracer *tracer = gba->debugger.trace.tracers; tracer; tracer = tracer->next)
        if (tracer->follow == follow && ((Shadow *)tracer)->purpose == purpose)
            return (Shadow *)tracer;
    return NULL;
}

static void read_nothing(GbaTracer *tracer, GbaTable *tables) {
    (void)tracer, (void)tables;
}

static void release(GbaTracer *tracer) {
    Shadow *shadow = (Shadow *)tracer;
    free(shadow->paths.hops);
    if (shadow->aside)
        release(&shadow->aside->tracer);
    free(shadow->aside);
}

Shadow *shadow_add(Gba *gba, Purpose purpose) {
    Shadow *shadow = calloc(1, sizeof *shadow);
    if (!shadow)
        return NULL;
    shadow->gba = gba;
    shadow->purpose = purpose;
    shadow->tracer = (GbaTracer){.needs = TRACE_EXACT | TRACE_INSTRUCTIONS,
                                 .follow = follow,
                                 .read = read_nothing,
                                 .release = release,
                                 .failed = purpose == FOR_ORIGINS && !paths_init(&shadow->paths)};
    restart(shadow);
    return (Shadow *)trace_add(gba, &shadow->tracer);
}

static void set_aside(Shadow *shadow, unsigned depth) {
    Shadow *copy = malloc(sizeof *copy);
    Hop *hops = malloc((shadow->paths.count + 1) * sizeof *hops);
    if (!copy || !hops) {
        free(copy);
        free(hops);
        return;
    }
    *copy = *shadow;
    copy->depth = depth;
    copy->paths.hops = hops;
    if (shadow->paths.count)
        memcpy(hops, shadow->paths.hops, shadow->paths.count * sizeof *hops);
    shadow->aside = copy;
}

/* The room for hops never shrinks, so the copy's fit. */
static void take_back(Shadow *shadow) {
    Shadow *copy = shadow->aside;
    Paths room = {.hops = shadow->paths.hops, .capacity = shadow->paths.capacity};
    size_t start = offsetof(Shadow, values);
    memcpy((u8 *)shadow + start, (u8 *)copy + start, sizeof *copy - start);
    shadow->paths.hops = room.hops;
    shadow->paths.capacity = room.capacity;
    if (copy->paths.count)
        memcpy(room.hops, copy->paths.hops, copy->paths.count * sizeof *room.hops);
    shadow->aside = copy->aside;
    free(copy->paths.hops);
    free(copy);
}

void gba_shadows_set_aside(Gba *gba, unsigned depth) {
    for (Purpose purpose = FOR_ORIGINS; purpose <= FOR_FAULTS; purpose++) {
        Shadow *shadow = shadow_find(gba, purpose);
        if (shadow)
            set_aside(shadow, depth);
    }
}

void gba_shadows_take_back(Gba *gba, unsigned depth) {
    for (Purpose purpose = FOR_ORIGINS; purpose <= FOR_FAULTS; purpose++) {
        Shadow *shadow = shadow_find(gba, purpose);
        if (shadow && shadow->aside && shadow->aside->depth == depth)
            take_back(shadow);
    }
}

bool gba_origins_begin(Gba *gba) {
    Shadow *shadow = shadow_find(gba, FOR_ORIGINS);
    if (!shadow && !(shadow = shadow_add(gba, FOR_ORIGINS)))
        return false;
    shadow->users++;
    return true;
}

void gba_origins_end(Gba *gba) {
    Shadow *shadow = shadow_find(gba, FOR_ORIGINS);
    if (shadow && !--shadow->users)
        gba_tracer_free(gba, &shadow->tracer);
}

bool gba_origins_are_tracked(Gba *gba) {
    return shadow_find(gba, FOR_ORIGINS) != NULL;
}
