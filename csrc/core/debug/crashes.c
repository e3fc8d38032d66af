/* Crashes: the CPU runs what cannot be the program. */
#include <stdlib.h>

#include "core/bus/access.h"
#include "core/debug/faults.h"

static void hit_crash_watches(Gba *gba, const GbaEvent *event, bool goes_on) {
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, GBA_TRIGGER_CRASH, &cursor));) {
        /* A CPU that runs on through nothing has crashed once, not at every instruction. */
        bool still_astray = goes_on && gba->hw.now - watch->astray_at < GBA_FRAME_CYCLES;
        if (goes_on)
            watch->astray_at = gba->hw.now;
        if (!still_astray)
            watch_hit(watch, event);
    }
}

static bool is_news(Gba *gba, bool goes_on) {
    const GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, GBA_TRIGGER_CRASH, &cursor));)
        if (!goes_on || gba->hw.now - watch->astray_at >= GBA_FRAME_CYCLES)
            return true;
    return false;
}

void debug_on_undefined(Gba *gba, u32 opcode) {
    GbaEvent event = fault_event(gba, GBA_CAUSE_UNDEFINED, gba->hw.cpu.r[PC], opcode);
    hit_crash_watches(gba, &event, false);
}

/* Thumb has no BLX, so a call through a pointer is a BL to a lone BX. This is that BL, or else 0.
 */
static u32 call_through(Gba *gba, u32 exchange) {
    enum { BL_PAIR = 0xF800F000, BL_MASK = 0xF800F800 };
    u32 link = gba->hw.cpu.r[LR], pair = debug_peek(gba, link - 5, 4);
    u32 distance = (u32)sign_extend(pair, 11) << 12 | bits(pair, 16, 11) << 1;
    return link & 1 && (pair & BL_MASK) == BL_PAIR && link - 1 + distance == exchange ? link - 5
                                                                                      : 0;
}

/* RAM that was never written, or was only cleared, holds zeros. Those are valid instructions. */
static bool is_blank_code(Gba *gba, u32 pc) {
    u8 code[32];
    return gba_peek(gba, pc, code, sizeof code) &&
           !(load64(code) | load64(code + 8) | load64(code + 16) | load64(code + 24));
}

static GbaCause cause_at(Gba *gba, u32 pc) {
    GbaLocation at = gba_locate(gba, bus_switched(gba, pc));
    if (at.region == GBA_REGION_NONE)
        return GBA_CAUSE_UNMAPPED_CODE;
    if (pc == 0) {
        bool dispatches = (gba->hw.cpu.control & PSR_MODE) == MODE_IRQ &&
                          gba->debugger.checks.jumped_from < GBA_BIOS_SIZE;
        return dispatches ? GBA_CAUSE_NO_HANDLER : GBA_CAUSE_NULL_JUMP;
    }
    bool is_ram = area_is_ram(bus_area(pc)) || area_is_video(bus_area(pc));
    return is_ram && is_blank_code(gba, pc) ? GBA_CAUSE_BLANK_CODE : GBA_CAUSE_NONE;
}

void checks_on_strange_code(Gba *gba) {
    Checks *checks = &gba->debugger.checks;
    u32 pc = gba->hw.cpu.r[PC];
    if (call_returns_at(gba, pc) || agb_print_runs_at(gba, pc) ||
        !gba->debugger.watches[GBA_TRIGGER_CRASH].count)
        return;
    GbaCause cause = cause_at(gba, pc);
    if (cause == GBA_CAUSE_NONE)
        return;
    GbaEvent event = fault_event(gba, cause, pc, 0);
    event.caller = pc;
    event.source = GBA_SOURCE_CPU;
    /* The registers are still those of the jump, so the report can be from its point of view. */
    GbaContext *context = NULL;
    if (checks->jumped_to == pc && is_news(gba, pc != 0) &&
        (context = context_take(gba, CONTEXT_ALL_IWRAM))) {
        u32 from = checks->jumped_from,
            call = checks->jumped_from_thumb ? call_through(gba, from) : 0;
        event.caller = context->r[PC] = call ? call : from;
        context->cpsr = merge_bits(context->cpsr, checks->jumped_from_thumb ? ~0u : 0, PSR_THUMB);
        event.context = context;
    }
    hit_crash_watches(gba, &event, pc != 0);
    free(context);
}
