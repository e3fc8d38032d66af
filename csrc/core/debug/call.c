/* Calls: those that the host makes into the guest, and finding who called the BIOS. */
#include "core/cpu/modes.h"
#include "core/debug/watch.h"

enum {
    /* Nothing is mapped here, so the return needs no watch and leaves decoded code as it is. */
    RETURN_ADDRESS = 0x01FFFFF0,
    REGISTER_ARGUMENTS = 4,
    /* The CPU may be in the middle of a push, with the stack pointer yet to move. */
    STACK_GAP = 16 * 4,
    STACK_ALIGNMENT = 8,
    SUPERVISOR_STACK_TOP = 0x03007FE0,
    SUPERVISOR_STACK_SIZE = 0x40,
};

static bool push_arguments(Gba *gba, u32 sp, const u32 *arguments, unsigned count) {
    GbaLocation at = gba_locate(gba, sp);
    if ((at.region != GBA_REGION_EWRAM && at.region != GBA_REGION_IWRAM) ||
        at.remaining < count * sizeof *arguments)
        return false;
    size_t size;
    memcpy(gba_memory(gba, at.region, &size) + at.offset, arguments, count * sizeof *arguments);
    return true;
}

bool gba_call_begin(Gba *gba, uint32_t function, const uint32_t *arguments, unsigned count) {
    Cpu *cpu = &gba->hw.cpu;
    unsigned stacked = count - MIN(count, REGISTER_ARGUMENTS);
    u32 sp = (*cpu_user_register(cpu, SP) - STACK_GAP - 4 * stacked) & ~(STACK_ALIGNMENT - 1u);
    if (stacked && !push_arguments(gba, sp, arguments + REGISTER_ARGUMENTS, stacked))
        return false;

    gba->debugger.call = (HostCall){
        .active = true,
        .announced = gba->announced,
        .cpu = *cpu,
        .bios_latch = gba->hw.bus.bios_latch,
        .breakpoint_at = gba->hw.debug_port.breakpoint_at,
        .breakpoint = gba->hw.debug_port.breakpoint,
        .began = gba->hw.now,
    };
    bool thumb = function & 1;
    gba_cpu_set(gba, GBA_CPU_CPSR, MODE_SYSTEM | PSR_NO_IRQ | (thumb ? PSR_THUMB : 0));
    gba_cpu_set(gba, GBA_CPU_PC, function & ~1u);
    memcpy(cpu->r, arguments, (count - stacked) * sizeof *arguments);
    cpu->r[SP] = sp;
    cpu->r[LR] = RETURN_ADDRESS | thumb;
    gba->hw.debug_port.breakpoint_at = 0;
    gba->announced = false;
    return true;
}

bool call_returns_at(Gba *gba, u32 address) {
    HostCall *call = &gba->debugger.call;
    if (!call->active || address != RETURN_ADDRESS)
        return false;
    call->returned = true;
    machine_request_stop(gba);
    return true;
}

bool gba_call_returned(const Gba *gba) {
    return gba->debugger.call.returned;
}

void gba_call_end(Gba *gba) {
    HostCall *call = &gba->debugger.call;
    if (!call->active)
        return;
    Hardware *hw = &gba->hw;
    Time elapsed = hw->now - call->began;
    machine_set_sleep(gba, (Sleep)call->cpu.sleep);
    hw->cpu = call->cpu;
    if (hw->cpu.stage == STAGE_INTERNAL)
        hw->cpu.progress.internal_until += elapsed;
    hw->bus.bios_latch = call->bios_latch;
    hw->debug_port.breakpoint_at = call->breakpoint_at ? call->breakpoint_at + elapsed : 0;
    hw->debug_port.breakpoint = call->breakpoint;
    gba->announced = call->announced;
    call->active = call->returned = false;
}

/* The size of the SWI that `link` returns to the end of; 0 if there is none. */
static unsigned swi_before(Gba *gba, u32 link) {
    enum { THUMB_SWI = 0xDF, ARM_SWI = 0xF };
    if (link & 1 || link < EWRAM_BASE || bus_area(link) == AREA_IO)
        return 0;
    if (debug_peek(gba, link - 1, 1) == THUMB_SWI)
        return 2;
    return link % 4 == 0 && bits(debug_peek(gba, link - 4, 4), 24, 4) == ARM_SWI ? 4 : 0;
}

/* Where the innermost BIOS call will return to, or 0. A BIOS keeps that on the supervisor's stack,
 * and searching for it works whatever else that BIOS pushes. */
static u32 return_of_call(Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    bool supervisor = (cpu->control & PSR_MODE) == MODE_SUPERVISOR;
    u32 sp = supervisor ? cpu->r[SP] : cpu->banked_sp[BANK_SUPERVISOR];
    if (supervisor && cpu->r[PC] < GBA_BIOS_SIZE && swi_before(gba, cpu->r[LR]))
        return cpu->r[LR];
    for (u32 at = sp; at != SUPERVISOR_STACK_TOP && at - sp < SUPERVISOR_STACK_SIZE; at += 4)
        if (swi_before(gba, debug_peek(gba, at, 4)))
            return debug_peek(gba, at, 4);
    return 0;
}

uint32_t gba_caller(Gba *gba) {
    u32 pc = gba->hw.cpu.r[PC], link = pc < GBA_BIOS_SIZE ? return_of_call(gba) : 0;
    return link ? link - swi_before(gba, link) : pc;
}

int gba_bios_call(Gba *gba) {
    u32 link = return_of_call(gba);
    return link ? (int)debug_peek(gba, link - 2, 1) : -1;
}
