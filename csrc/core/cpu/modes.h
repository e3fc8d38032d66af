/* The status registers, and the register banks that the modes switch between. */
#ifndef CORE_CPU_MODES_H
#define CORE_CPU_MODES_H

#include "core/cpu/alu.h"

enum { FIRST_HIGH = 8, HIGH_COUNT = 5, PSR_FLAGS_SHIFT = 28 };

/* Only the flags and the control byte exist. The top bit of the mode is wired to 1. */
ALWAYS_INLINE u32 psr_implemented_bits(u32 psr) {
    return (psr & 0xF00000FF) | MODE_USER;
}

ALWAYS_INLINE unsigned bank_of(unsigned control) {
    /* By the mode's low four bits. */
    static const u8 banks[16] = {
        BANK_USER, BANK_FIQ,   BANK_IRQ,  BANK_SUPERVISOR, BANK_NONE, BANK_NONE,
        BANK_NONE, BANK_ABORT, BANK_NONE, BANK_NONE,       BANK_NONE, BANK_UNDEFINED,
        BANK_NONE, BANK_NONE,  BANK_NONE, BANK_USER,
    };
    return banks[control % COUNT_OF(banks)];
}

ALWAYS_INLINE bool cpu_has_spsr(const Cpu *cpu) {
    return bank_of(cpu->control) != BANK_USER;
}

/* The CPSR's low byte, with the change of register bank that it implies. */
ALWAYS_INLINE void cpu_set_control(Cpu *cpu, unsigned control) {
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

ALWAYS_INLINE u32 cpu_cpsr(const Cpu *cpu) {
    const Flags *flags = &cpu->flags;
    u32 nzcv = (u32)(flag_n(flags) << 3 | flag_z(flags) << 2 | flags->c << 1 | flag_v(flags));
    return nzcv << PSR_FLAGS_SHIFT | cpu->control;
}

ALWAYS_INLINE void cpu_set_flags(Cpu *cpu, u32 psr) {
    cpu->flags.n = psr;
    cpu->flags.z = ~psr & 1u << 30;
    cpu->flags.c = (u8)bits(psr, 29, 1);
    set_overflow(&cpu->flags, bits(psr, 28, 1));
}

ALWAYS_INLINE void cpu_set_cpsr(Cpu *cpu, u32 value) {
    cpu_set_flags(cpu, value);
    cpu_set_control(cpu, value & PSR_CONTROL);
}

/* The current mode's SPSR; the CPSR in a mode that has none. */
ALWAYS_INLINE u32 cpu_spsr(const Cpu *cpu) {
    unsigned bank = bank_of(cpu->control);
    return bank == BANK_USER ? cpu_cpsr(cpu) : psr_implemented_bits(cpu->spsr[bank]);
}

ALWAYS_INLINE void cpu_set_spsr(Cpu *cpu, u32 value) {
    unsigned bank = bank_of(cpu->control);
    if (bank != BANK_USER && bank != BANK_NONE)
        cpu->spsr[bank] = psr_implemented_bits(value);
}

/* MSR, with its mask of `fields`. */
ALWAYS_INLINE void cpu_write_psr(Cpu *cpu, bool spsr, unsigned fields, u32 value) {
    if (spsr) {
        u32 mask = (fields & PSR_FIELD_FLAGS ? 0xFF000000 : 0) |
                   (fields & PSR_FIELD_CONTROL ? PSR_CONTROL : 0);
        cpu_set_spsr(cpu, merge_bits(cpu_spsr(cpu), value, mask));
        return;
    }
    if (fields & PSR_FIELD_FLAGS)
        cpu_set_flags(cpu, value);
    if (fields & PSR_FIELD_CONTROL && (cpu->control & PSR_MODE) != MODE_USER)
        cpu_set_control(cpu, value & PSR_CONTROL);
}

/* Where user mode's register is kept at present. */
ALWAYS_INLINE u32 *cpu_user_register(Cpu *cpu, unsigned index) {
    unsigned bank = bank_of(cpu->control);
    if (bank != BANK_USER && index == SP)
        return &cpu->banked_sp[BANK_USER];
    if (bank != BANK_USER && index == LR)
        return &cpu->banked_lr[BANK_USER];
    if (bank == BANK_FIQ && index >= FIRST_HIGH && index < SP)
        return &cpu->other_high[index - FIRST_HIGH];
    return &cpu->r[index];
}

/* Changes mode and saves the old one. The jump to the vector is the caller's. */
ALWAYS_INLINE void cpu_enter_exception(Cpu *cpu, unsigned mode, u32 return_address) {
    u32 interrupted = cpu_cpsr(cpu);
    cpu_set_control(cpu, (cpu->control & PSR_NO_FIQ) | PSR_NO_IRQ | mode);
    cpu_set_spsr(cpu, interrupted);
    cpu->r[LR] = return_address;
}

#endif
