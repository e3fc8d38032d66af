#include "host/link.h"

/* A machine that is out of phase began its last whole picture in the link's frame before. */
static bool draws(const LinkRun *run, unsigned turn) {
    int64_t left = run->frames - run->done;
    return run->draws_all || run->members[turn].draw_all ||
           (run->draws && (left == 1 || (left == 2 && !gba_cable_in_phase(run->cable, turn))));
}

bool link_run_advance(LinkRun *run) {
    while (!link_run_is_over(run)) {
        unsigned turn = gba_cable_turn(run->cable);
        Run *member = &run->members[turn];
        if (member->host_wrote)
            gba_notice_host_writes(member->gba);
        member->host_wrote = false;

        uint64_t began = gba_cycles(member->gba);
        unsigned flags = draws(run, turn) ? GBA_RUN_DRAW : 0;
        unsigned stops = gba_cable_run(run->cable, turn, (uint64_t)run->cycles, flags);
        run->cycles -= (int64_t)(gba_cycles(member->gba) - began);
        run->done += !!(stops & GBA_STOP_LINK_FRAME);
        member->due |= (stops & GBA_STOP_WATCH ? DUE_WATCH : 0) |
                       (stops & GBA_STOP_FRAME && member->hooked ? DUE_FRAME : 0);
        if (member->due || (stops & GBA_STOP_TRANSFER && run->reports_transfers))
            return false;
        if (stops & GBA_STOP_LINK_FRAME)
            return true;
    }
    return false;
}
