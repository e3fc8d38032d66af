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

/* The address of the SWI that `link` returns to the end of; 0 if there is none. */
static u32 swi_before(Gba *gba, u32 link) {
    enum { THUMB_SWI = 0xDF, ARM_SWI = 0xF };
    if (link & 1 || link < EWRAM_BASE || bus_area(link) == AREA_IO)
        return 0;
    if (debug_peek(gba, link - 1, 1) == THUMB_SWI)
        return link - 2;
    return link % 4 == 0 && bits(debug_peek(gba, link - 4, 4), 24, 4) == ARM_SWI ? link - 4 : 0;
}

/* A BIOS keeps the return address on the supervisor's stack. Searching for it works whatever else
 * that BIOS pushes, and finds the innermost of nested calls. */
uint32_t gba_caller(Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    if (cpu->r[PC] >= GBA_BIOS_SIZE)
        return cpu->r[PC];
    bool supervisor = (cpu->control & PSR_MODE) == MODE_SUPERVISOR;
    u32 sp = supervisor ? cpu->r[SP] : cpu->banked_sp[BANK_SUPERVISOR];
    u32 caller = supervisor ? swi_before(gba, cpu->r[LR]) : 0;
    for (u32 at = sp; !caller && at != SUPERVISOR_STACK_TOP && at - sp < SUPERVISOR_STACK_SIZE;
         at += 4)
        caller = swi_before(gba, debug_peek(gba, at, 4));
    return caller ? caller : cpu->r[PC];
}
