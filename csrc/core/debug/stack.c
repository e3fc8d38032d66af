/* A stack that grows into the program's data, or into the stack of another mode.
 *
 * Programs put their stacks where they like, so each one's top is learnt from its pushes. A fault
 * is the crossing of a floor: a stack that lies among the data from the start is a thread's. */
#include "core/cpu/modes.h"
#include "core/debug/faults.h"

void stack_find_floors(Checks *checks) {
    for (unsigned mode = 0; mode < MODE_COUNT; mode++) {
        StackBounds *own = &checks->stacks[mode];
        own->floor = checks->data_end < own->top ? MAX(checks->data_end, IWRAM_BASE) : IWRAM_BASE;
        for (unsigned other = 0; other < MODE_COUNT; other++)
            if (checks->stacks[other].top < own->top)
                own->floor = MAX(own->floor, checks->stacks[other].top);
    }
}

static void raise_top(Checks *checks, unsigned control, u32 top) {
    for (unsigned mode = 0; mode < MODE_COUNT; mode++)
        if (bank_of(MODE_USER | mode) == bank_of(control))
            checks->stacks[mode].top = top;
    stack_find_floors(checks);
}

/* By how much the instruction lowers sp; 0 if it does not. */
static u32 descent(const Cpu *cpu, const Instruction *instruction) {
    bool is_immediate = instruction->operand == OPERAND_IMMEDIATE;
    if (instruction->form == FORM_STORE_MULTIPLE || instruction->form == FORM_STORE) {
        if (!instruction->write_back || !instruction->descends)
            return 0;
        return instruction->form == FORM_STORE ? instruction->immediate
                                               : 4 * count_bits(instruction->immediate);
    }
    if (!moves_stack_pointer(instruction))
        return 0;
    u32 amount = is_immediate ? instruction->immediate : cpu->r[instruction->rm];
    return stack_descent(instruction->operation == ALU_SUB ? amount : 0 - amount);
}

static u32 stack_pointer_of(const Cpu *cpu, unsigned mode) {
    unsigned bank = bank_of(MODE_USER | mode);
    return bank == bank_of(cpu->control) ? cpu->r[SP] : cpu->banked_sp[bank];
}

void stack_before_instruction(Gba *gba, const Instruction *instruction) {
    Checks *checks = &gba->debugger.checks;
    const Cpu *cpu = &gba->hw.cpu;
    const StackBounds *own = &checks->stacks[cpu->control % MODE_COUNT];
    u32 sp = cpu->r[SP], bytes = descent(cpu, instruction);
    if (!bytes || sp >> 24 != AREA_IWRAM)
        return;
    if (instruction->form == FORM_STORE_MULTIPLE && sp > own->top)
        raise_top(checks, cpu->control, sp);
    if (!checks_suspect_descent(checks, cpu, bytes) || instruction->form == FORM_STORE ||
        (sp < own->floor && sp == checks->overflown_to))
        return;
    checks->overflown_to = sp - bytes;
    GbaEvent event = fault_event(gba, GBA_CAUSE_STACK_INTO_DATA, sp - bytes, own->floor);
    event.old_value = cpu->control & PSR_MODE;
    for (unsigned mode = 0; mode < MODE_COUNT; mode++) {
        if (checks->stacks[mode].top != own->floor)
            continue;
        /* An empty stack has nothing to lose, and one that has been moved is no longer there. */
        u32 its_sp = stack_pointer_of(cpu, mode);
        if (its_sp >= own->floor || its_sp < checks->stacks[mode].floor)
            return;
        event.cause = GBA_CAUSE_STACK_INTO_STACK;
        event.old_value = (MODE_USER | mode) << 8 | (cpu->control & PSR_MODE);
    }
    fault_report(gba, &event);
}
