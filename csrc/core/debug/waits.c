/* Waits that cannot end. They are looked for at the end of each frame. */
#include "core/cpu/dataflow.h"
#include "core/cpu/modes.h"
#include "core/debug/faults.h"

enum {
    PATIENCE = 3,      /* frames: a wait for the display ends within one */
    LONGEST_LOOP = 16, /* instructions */
    REQUESTS_TIMER_IRQ = 0xC0,
    REQUESTS_IRQ = 1 << 14, /* in SIOCNT and KEYCNT */
    IRQ_ALL = 2 * IRQ_CARTRIDGE - 1,
    WAKES_FROM_STOP = IRQ_SERIAL | IRQ_KEYPAD,
};

/* The interrupts that their devices are set to request, or have requested. */
static unsigned requested_irqs(const Gba *gba) {
    unsigned sources = IO(gba, IF) | (bits(IO(gba, DISPSTAT), 3, 3) & IRQ_DISPLAY);
    for (unsigned i = 0; i < 4; i++) {
        if ((IO_AT(gba, REG_TM0CNT_H + 4 * i) & REQUESTS_TIMER_IRQ) == REQUESTS_TIMER_IRQ)
            sources |= IRQ_TIMER0 << i;
        if ((DMA_IO(gba, i, CNT_H) & (DMA_ENABLED | DMA_IRQ)) == (DMA_ENABLED | DMA_IRQ))
            sources |= IRQ_DMA0 << i;
    }
    /* The serial port's other modes have enable bits elsewhere. */
    bool serial = IO(gba, SIOCNT) & REQUESTS_IRQ || IO(gba, RCNT) & 0x100 || IO(gba, JOYCNT) & 0x40;
    return sources | (serial ? IRQ_SERIAL : 0) | (IO(gba, KEYCNT) & REQUESTS_IRQ ? IRQ_KEYPAD : 0);
}

static GbaCause why_none_comes(const Gba *gba, unsigned awaited) {
    if (!(awaited & IO(gba, IE)))
        return GBA_CAUSE_WAIT_NOT_ENABLED;
    return awaited & IO(gba, IE) & requested_irqs(gba) ? GBA_CAUSE_NONE
                                                       : GBA_CAUSE_WAIT_NOT_REQUESTED;
}

GbaCause gba_wait_obstacle(Gba *gba, unsigned *awaited) {
    const Cpu *cpu = &gba->hw.cpu;
    unsigned mode = cpu->control & PSR_MODE;
    int call = cpu->r[PC] < GBA_BIOS_SIZE ? gba_bios_call(gba) : -1;
    if (call != SWI_VBLANK_INTR_WAIT && (call != SWI_INTR_WAIT || mode != MODE_SYSTEM)) {
        *awaited = cpu->sleep == STOPPED ? WAKES_FROM_STOP : IRQ_ALL;
        return cpu->sleep ? why_none_comes(gba, *awaited) : GBA_CAUSE_NONE;
    }
    *awaited = call == SWI_INTR_WAIT ? cpu->r[1] & IRQ_ALL : IRQ_VBLANK;
    GbaCause cause = why_none_comes(gba, *awaited);
    if (cause != GBA_CAUSE_NONE)
        return cause;
    if (mode == MODE_SYSTEM && cpu->control & PSR_NO_IRQ)
        return GBA_CAUSE_WAIT_MASKED;
    bool is_frequent = *awaited & IO(gba, IE) & requested_irqs(gba) & (IRQ_VBLANK | IRQ_HBLANK);
    return is_frequent ? GBA_CAUSE_WAIT_NOT_ACKNOWLEDGED : GBA_CAUSE_NONE;
}

/* ---- Waiting in a loop ---- */

typedef struct {
    u32 start;    /* 0 if the CPU is in no such loop */
    u32 variable; /* what it tests, if it reads nothing but RAM; else 0 */
} PollingLoop;

/* The loop is found by its branch backwards, at or after the pc. */
static bool find_loop(Gba *gba, u32 *first, u32 *last) {
    const Cpu *cpu = &gba->hw.cpu;
    u32 pc = cpu->stage == STAGE_TRANSFER ? cpu->r[PC] : cpu_next_address(cpu);
    u32 size = cpu_opcode_size(cpu);
    for (*last = pc; *last < pc + LONGEST_LOOP * size; *last += size) {
        Instruction instruction = debug_instruction(gba, *last);
        if (!dataflow_of(&instruction).is_pure)
            return false;
        *first = *last + 2 * size + instruction.immediate;
        if (instruction.form == FORM_BRANCH && *first <= pc)
            return *last - *first < LONGEST_LOOP * size;
    }
    return false;
}

/* A short loop that loads, stores nothing, and carries no register from turn to turn. */
static PollingLoop polling_loop(Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    u32 first = 0, last = 0, size = cpu_opcode_size(cpu), r[ZERO + 1];
    if (!find_loop(gba, &first, &last))
        return (PollingLoop){0};
    memcpy(r, cpu->r, sizeof r);
    u32 inputs = 0, written = 0, unknown = 0, variable = 0;
    bool loads = false, only_ram = true;
    for (u32 at = first; at < last; at += size) {
        Instruction instruction = debug_instruction(gba, at);
        Dataflow flow = dataflow_of(&instruction);
        if (!flow.is_pure)
            return (PollingLoop){0};
        inputs |= flow.reads & ~written;
        written |= flow.writes;
        r[PC] = (at + 2 * size) & ~3u;
        bool is_known =
            instruction.operand == OPERAND_IMMEDIATE && !(unknown >> instruction.rn & 1);
        u32 offset = instruction.descends ? 0 - instruction.immediate : instruction.immediate;
        u32 address = r[instruction.rn] + offset;
        unknown |= flow.writes;
        if (instruction.form != FORM_LOAD)
            continue;
        if (is_known && instruction.rn == PC) {
            r[instruction.rd] = debug_peek(gba, address, 4);
            unknown &= ~flow.writes;
            continue;
        }
        loads = true;
        only_ram &= is_known && area_is_ram(bus_area(address));
        variable = address;
    }
    if (!loads || inputs & written)
        return (PollingLoop){0};
    return (PollingLoop){first, only_ram ? variable : 0};
}

bool cpu_is_waiting(Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    int call = gba_bios_call(gba);
    return cpu->sleep || (call >= 0 && is_waiting_call((unsigned)call)) ||
           (cpu->r[PC] >= GBA_BIOS_SIZE && polling_loop(gba).start);
}

/* Only an interrupt's handler or a DMA could change the variable that a loop tests. */
static GbaCause loop_obstacle(Gba *gba, u32 *variable) {
    Checks *checks = &gba->debugger.checks;
    bool can_interrupt = IO(gba, IME) && !(gba->hw.cpu.control & PSR_NO_IRQ) &&
                         why_none_comes(gba, IRQ_ALL) == GBA_CAUSE_NONE;
    const u8 *listeners = gba->dma_listeners.at;
    bool has_dma = listeners[DMA_AT_VBLANK] | listeners[DMA_AT_HBLANK];
    PollingLoop loop = can_interrupt || has_dma ? (PollingLoop){0} : polling_loop(gba);
    if (!loop.variable || loop.start != checks->waiting_at)
        checks->frames_waited = 0;
    checks->waiting_at = loop.start;
    *variable = loop.variable;
    return loop.variable ? GBA_CAUSE_WAIT_IN_LOOP : GBA_CAUSE_NONE;
}

void check_wait(Gba *gba) {
    Checks *checks = &gba->debugger.checks;
    unsigned awaited = 0;
    u32 variable = 0;
    int call = gba_bios_call(gba);
    GbaCause cause = call >= 0 ? gba_wait_obstacle(gba, &awaited) : loop_obstacle(gba, &variable);
    if (cause == GBA_CAUSE_NONE || gba->debugger.call.active)
        return;
    /* With no interrupt at all, nothing can change. Else a handler may yet put things right. */
    if (gba->hw.cpu.sleep && why_none_comes(gba, IRQ_ALL) != GBA_CAUSE_NONE)
        checks->frames_waited = MAX(checks->frames_waited, PATIENCE - 1);
    if (checks->frames_waited > PATIENCE || ++checks->frames_waited != PATIENCE)
        return;
    GbaEvent event = fault_event(gba, cause, variable, (u32)call);
    event.old_value = awaited;
    event.source = GBA_SOURCE_HARDWARE;
    fault_report(gba, &event);
}
