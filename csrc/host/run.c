#include "host/run.h"

static void apply_input(Run *run) {
    size_t index =
        (uint64_t)run->done < run->input_count ? (size_t)run->done : run->input_count - 1;
    unsigned buttons = run->inputs[index] & GBA_ALL_BUTTONS;
    run->input_applied = true;
    if (buttons == gba_buttons(run->gba))
        return;
    gba_set_buttons(run->gba, buttons);
    run->due |= run->hooked ? DUE_BUTTONS : 0;
}

static unsigned run_core(Run *run) {
    bool draws = run->draw_all || run->frames - run->done <= run->drawn;
    unsigned flags = (draws ? GBA_RUN_DRAW : 0) | (run->instructions ? GBA_RUN_INSTRUCTION : 0) |
                     (run->in_instruction ? GBA_RUN_RESUME : 0);
    if (run->host_wrote)
        gba_notice_host_writes(run->gba);
    run->host_wrote = false;
    return gba_run(run->gba, run->until ? run->until : UINT64_MAX, flags);
}

bool run_advance(Run *run) {
    unsigned stops = 0;
    while (!run->due && !run_is_over(run) && !(stops & GBA_STOP_FRAME)) {
        if (run->inputs && !run->input_applied) {
            apply_input(run);
            continue;
        }
        stops = run_core(run);
        run->due |= stops & GBA_STOP_WATCH ? DUE_WATCH : 0;
        run->arrived = stops & GBA_STOP_CYCLE;
        if (stops & GBA_STOP_FRAME) {
            run->done++;
            run->input_applied = false;
            run->due |= run->hooked ? DUE_FRAME : 0;
        }
        run->in_instruction = run->instructions && !(stops & GBA_STOP_INSTRUCTION);
        if (stops & GBA_STOP_INSTRUCTION) {
            run->done = 0;
            run->arrived |= --run->instructions == 0;
        }
    }
    return stops & GBA_STOP_FRAME;
}
