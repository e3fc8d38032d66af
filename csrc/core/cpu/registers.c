/* The status registers, and the register banks that the modes switch between. */
#include "core/cpu/alu.h"
#include "core/cpu/cpu.h"

enum { FIRST_HIGH = 8, HIGH_COUNT = 5, PSR_FLAGS_SHIFT = 28 };

/* Only the flags and the control byte exist. The top bit of the mode is wired to 1. */
static u32 implemented_bits(u32 psr) {
    return (psr & 0xF00000FF) | MODE_USER;
}

static unsigned bank_of(unsigned control) {
    static const u8 banks[PSR_MODE + 1] = {
        [MODE_FIQ] = BANK_FIQ,
        [MODE_IRQ] = BANK_IRQ,
        [MODE_SUPERVISOR] = BANK_SUPERVISOR,
        [MODE_ABORT] = BANK_ABORT,
        [MODE_UNDEFINED] = BANK_UNDEFINED,
    };
    return banks[control & PSR_MODE];
}

bool cpu_has_spsr(const Cpu *cpu) {
    return bank_of(cpu->control) != BANK_USER;
}

void cpu_set_control(Cpu *cpu, unsigned control) {
    control |= MODE_USER;
    unsigned from = bank_of(cpu->control), to = bank_of(control);
    cpu->control = (u8)control;
    if (from == to)
        return;
    cpu->banked_sp[from] = cpu->r[SP];
    cpu->banked_lr[from] = cpu->r[LR];
    cpu->r[SP] = cpu->banked_sp[to];
    cpu->r[LR] = cpu->banked_lr[to];
    if (from == BANK_FIQ || to == BANK_FIQ) {
        for (unsigned i = 0; i < HIGH_COUNT; i++) {
            u32 leaving = cpu->r[FIRST_HIGH + i];
            cpu->r[FIRST_HIGH + i] = cpu->other_high[i];
            cpu->other_high[i] = leaving;
        }
    }
}

u32 cpu_cpsr(const Cpu *cpu) {
    const Flags *flags = &cpu->flags;
    u32 nzcv = (u32)(flag_n(flags) << 3 | flag_z(flags) << 2 | flags->c << 1 | flags->v);
    return nzcv << PSR_FLAGS_SHIFT | cpu->control;
}

static void set_flags(Cpu *cpu, u32 psr) {
    bool n = bits(psr, 31, 1), z = bits(psr, 30, 1);
    cpu->flags = (Flags){(u64)n << 32 | !z, (u8)bits(psr, 29, 1), (u8)bits(psr, 28, 1)};
}

void cpu_set_cpsr(Cpu *cpu, u32 value) {
    set_flags(cpu, value);
    cpu_set_control(cpu, value & PSR_CONTROL);
}

u32 cpu_spsr(const Cpu *cpu) {
    unsigned bank = bank_of(cpu->control);
    return bank == BANK_USER ? cpu_cpsr(cpu) : implemented_bits(cpu->spsr[bank]);
}

void cpu_set_spsr(Cpu *cpu, u32 value) {
    unsigned bank = bank_of(cpu->control);
    if (bank != BANK_USER)
        cpu->spsr[bank] = implemented_bits(value);
}

void cpu_write_psr(Cpu *cpu, bool spsr, unsigned fields, u32 value) {
    if (spsr) {
        u32 mask = (fields & PSR_FIELD_FLAGS ? 0xFF000000 : 0) |
                   (fields & PSR_FIELD_CONTROL ? PSR_CONTROL : 0);
        cpu_set_spsr(cpu, merge_bits(cpu_spsr(cpu), value, mask));
        return;
    }
    if (fields & PSR_FIELD_FLAGS)
        set_flags(cpu, value);
    if (fields & PSR_FIELD_CONTROL && (cpu->control & PSR_MODE) != MODE_USER)
        cpu_set_control(cpu, value & PSR_CONTROL);
}

u32 *cpu_user_register(Cpu *cpu, unsigned index) {
    unsigned bank = bank_of(cpu->control);
    if (bank != BANK_USER && index == SP)
        return &cpu->banked_sp[BANK_USER];
    if (bank != BANK_USER && index == LR)
        return &cpu->banked_lr[BANK_USER];
    if (bank == BANK_FIQ && index >= FIRST_HIGH && index < SP)
        return &cpu->other_high[index - FIRST_HIGH];
    return &cpu->r[index];
}

void cpu_enter_exception(Cpu *cpu, unsigned mode, u32 return_address) {
    u32 interrupted = cpu_cpsr(cpu);
    cpu_set_control(cpu, (cpu->control & PSR_NO_FIQ) | PSR_NO_IRQ | mode);
    cpu_set_spsr(cpu, interrupted);
    cpu->r[LR] = return_address;
}

void cpu_walk(StateWalk *walk, Cpu *cpu, Time now) {
    /* Equal flags have many forms in memory, so a state has the CPSR. */
    u32 cpsr = cpu_cpsr(cpu);
    WALK(walk, "cpsr", cpsr);
    cpu->control = (u8)implemented_bits(cpsr); /* the banks below are already the new mode's */
    cpu_set_cpsr(cpu, cpsr);

    walk_field(walk, "r", cpu->r, sizeof *cpu->r, PC + 1);
    WALK_ARRAY(walk, "banked_sp", cpu->banked_sp);
    WALK_ARRAY(walk, "banked_lr", cpu->banked_lr);
    WALK_ARRAY(walk, "spsr", cpu->spsr);
    WALK_ARRAY(walk, "other_high", cpu->other_high);
    WALK_ARRAY(walk, "opcodes", cpu->opcodes);
    WALK(walk, "stage", cpu->stage);
    WALK(walk, "sleep", cpu->sleep);
    WALK(walk, "nonsequential", cpu->nonsequential);
    WALK(walk, "sleeps_from", cpu->sleeps_from);
    WALK(walk, "stalled", cpu->stalled);
    WALK(walk, "sees_irq", cpu->sees_irq);
    WALK(walk, "takes_irq", cpu->takes_irq);
    WALK(walk, "banks_overlap", cpu->banks_overlap);

    Progress *progress = &cpu->progress;
    WALK(walk, "jumps", progress->jumps);
    WALK(walk, "target", progress->target);
    WALK(walk, "transfer_list", progress->transfer_list);
    WALK(walk, "transfer_address", progress->transfer_address);
    WALK(walk, "transfer_begun", progress->transfer_begun);
    WALK(walk, "written_back", progress->written_back);
    WALK(walk, "internal_until", progress->internal_until);

    enum { LONGEST_INTERNAL = 8 };
    walk_require(walk, cpu->stage < STAGE_COUNT, "stage");
    walk_require(walk, cpu->sleep <= STOPPED, "sleep");
    walk_require(walk, cpu->sleeps_from >= 0 && cpu->sleeps_from - 1 <= now, "sleeps_from");
    walk_require(walk, progress->internal_until >= 0, "internal_until");
    walk_require(walk, progress->internal_until - LONGEST_INTERNAL <= now, "internal_until");
}
