/* The moments within a line are those that NanoBoyAdvance's status-irq-dma test measures. */
#include "core/machine.h"

enum {
    DISPSTAT_VBLANK = 1 << 0,
    DISPSTAT_HBLANK = 1 << 1,
    DISPSTAT_MATCH = 1 << 2,
    DISPSTAT_IRQ_SHIFT = 3, /* the enable bits, in the order of IRQ_DISPLAY */

    /* Cycles into a line. */
    VBLANK_DMA_AT = 0,
    VBLANK_IRQ_AT = 1,
    MATCH_FLAG_AT = 1,
    MATCH_IRQ_AT = 2,
    CAPTURE_DMA_AT = 3,
    HBLANK_IRQ_AT = HBLANK_START + 1,

    FIRST_CAPTURE_LINE = 2,
    CAPTURE_END_LINE = GBA_HEIGHT + FIRST_CAPTURE_LINE,
    CAPTURE_CHANNEL = 3,
};

static unsigned match_line(const Gba *gba) {
    return IO(gba, DISPSTAT) >> 8;
}

static unsigned enabled_irqs(const Gba *gba) {
    return IO(gba, DISPSTAT) >> DISPSTAT_IRQ_SHIFT & IRQ_DISPLAY;
}

/* A line's calls to the picture processor. A line of VBlank lacks the last. */
enum { DRAW_START, DRAW_LATCH, DRAW_FINISH };

static unsigned step_cycle(unsigned step) {
    return step == DRAW_START ? 0 : step == DRAW_LATCH ? LATCH_CYCLE : HBLANK_START;
}

void display_catch_up(Gba *gba, Time now) {
    Display *display = &gba->hw.display;
    while (display->draw_at <= now) {
        unsigned line = display->draw_line, step = display->draw_step, lines = 1;
        Time line_start = display->draw_at - step_cycle(step);
        if (step == DRAW_START && now >= line_start + HBLANK_START) {
            Time due = (now - line_start - HBLANK_START) / GBA_LINE_CYCLES + 1;
            lines = (unsigned)MIN(due, (Time)(line < GBA_HEIGHT ? GBA_HEIGHT : GBA_LINES) - line);
            ppu_pass_lines(gba, line, lines);
        } else if (step == DRAW_START) {
            ppu_start_line(gba, line);
            lines = 0;
        } else if (step == DRAW_LATCH) {
            ppu_latch_line(gba, line);
            lines = line >= GBA_HEIGHT;
        } else {
            ppu_finish_line(gba, line);
        }
        display->draw_step = (u8)(lines ? DRAW_START : step + 1);
        display->draw_line = (u8)(line + lines == GBA_LINES ? 0 : line + lines);
        display->draw_at = line_start + lines * GBA_LINE_CYCLES + step_cycle(display->draw_step);
    }
}

/* How long after `position` the beam is next at `cycle` of a line from `first` to before `end`. */
static u32 wait_for(u32 position, unsigned cycle, unsigned first, unsigned end) {
    unsigned line = position / GBA_LINE_CYCLES + (position % GBA_LINE_CYCLES >= cycle);
    line = line < first ? first : line < end ? line : first + GBA_LINES;
    return line * GBA_LINE_CYCLES + cycle - position;
}

static u32 wait_for_line(u32 position, unsigned cycle, unsigned line) {
    u32 moment = line * GBA_LINE_CYCLES + cycle;
    return moment + (moment > position ? 0 : GBA_FRAME_CYCLES) - position;
}

ALWAYS_INLINE void schedule_irqs(Gba *gba, u32 position) {
    unsigned irqs = irq_choose_timely(gba, IRQ_DISPLAY, enabled_irqs(gba));
    u32 wait = UINT32_MAX;
    if (irqs & IRQ_VBLANK)
        wait = wait_for_line(position, VBLANK_IRQ_AT, GBA_HEIGHT);
    if (irqs & IRQ_HBLANK)
        wait = MIN(wait, wait_for(position, HBLANK_IRQ_AT, 0, GBA_LINES));
    if (irqs & IRQ_VCOUNT && match_line(gba) < GBA_LINES)
        wait = MIN(wait, wait_for_line(position, MATCH_IRQ_AT, match_line(gba)));
    schedule(&gba->scheduler, EVENT_DISPLAY_IRQ, wait == UINT32_MAX ? NEVER : gba->hw.now + wait);
}

static void schedule_dma(Gba *gba, u32 position) {
    bool eager = !machine_takes_shortcut(gba, GBA_SHORTCUT_LAZY_EVENTS);
    u32 wait = wait_for_line(position, VBLANK_DMA_AT, GBA_HEIGHT);
    if (eager || gba->dma_listeners.at[DMA_AT_HBLANK])
        wait = MIN(wait, wait_for(position, HBLANK_START, 0, GBA_HEIGHT));
    if (eager || gba->hw.display.capturing)
        wait =
            MIN(wait, wait_for(position, CAPTURE_DMA_AT, FIRST_CAPTURE_LINE, CAPTURE_END_LINE + 1));
    else if (gba->dma_listeners.at[DMA_SPECIAL] >> CAPTURE_CHANNEL)
        wait = MIN(wait, wait_for_line(position, CAPTURE_DMA_AT, CAPTURE_END_LINE));
    schedule(&gba->scheduler, EVENT_DISPLAY, gba->hw.now + wait);
}

void display_schedule(Gba *gba) {
    u32 position = display_position(gba->hw.now);
    schedule_irqs(gba, position);
    schedule_dma(gba, position);
}

static void end_frame(Gba *gba) {
    display_catch_up(gba, gba->hw.now);
    gba->hw.display.frame_count++;
    keypad_end_frame(&gba->hw.keypad);
    gba->stops |= GBA_STOP_FRAME;
}

/* Video capture runs for one whole frame, the first that begins after it was enabled. */
static void step_capture(Gba *gba, unsigned line) {
    Display *display = &gba->hw.display;
    unsigned channel = gba->dma_listeners.at[DMA_SPECIAL] & 1 << CAPTURE_CHANNEL;
    if (line == CAPTURE_END_LINE) {
        if (display->capturing && channel)
            dma_disable(gba, CAPTURE_CHANNEL);
        display->capturing = !display->capturing && channel;
    } else if (display->capturing && line >= FIRST_CAPTURE_LINE && line < CAPTURE_END_LINE) {
        dma_request(gba, channel);
    }
}

static void start_dma(Gba *gba, unsigned line, unsigned cycle) {
    if (line == GBA_HEIGHT && cycle == VBLANK_DMA_AT)
        dma_request(gba, gba->dma_listeners.at[DMA_AT_VBLANK]);
    else if (line < GBA_HEIGHT && cycle == HBLANK_START)
        dma_request(gba, gba->dma_listeners.at[DMA_AT_HBLANK]);
    else if (cycle == CAPTURE_DMA_AT)
        step_capture(gba, line);
}

void display_on_deadline(Gba *gba) {
    u32 position = display_position(gba->hw.now);
    if (position == GBA_HEIGHT * GBA_LINE_CYCLES)
        end_frame(gba);
    /* Stop mode has no clock, but the host still counts frames. */
    if (gba->hw.cpu.sleep != STOPPED)
        start_dma(gba, position / GBA_LINE_CYCLES, position % GBA_LINE_CYCLES);
    schedule_dma(gba, position);
}

unsigned display_irqs_at(const Gba *gba, Time time) {
    u32 position = display_position(time);
    unsigned line = position / GBA_LINE_CYCLES, cycle = position % GBA_LINE_CYCLES;
    unsigned irqs = (line == GBA_HEIGHT && cycle == VBLANK_IRQ_AT ? IRQ_VBLANK : 0) |
                    (line == match_line(gba) && cycle == MATCH_IRQ_AT ? IRQ_VCOUNT : 0) |
                    (cycle == HBLANK_IRQ_AT ? IRQ_HBLANK : 0);
    return irqs & enabled_irqs(gba);
}

void display_on_irq_deadline(Gba *gba) {
    u32 position = display_position(gba->hw.now);
    if (gba->hw.cpu.sleep != STOPPED)
        irq_raise(gba, display_irqs_at(gba, gba->hw.now));
    schedule_irqs(gba, position);
}

/* The line that the comparator sees. */
static unsigned compared_line(u32 position) {
    return (position + GBA_FRAME_CYCLES - MATCH_FLAG_AT) / GBA_LINE_CYCLES % GBA_LINES;
}

u16 display_read_dispstat(const Gba *gba, Time now, Time *stable_until) {
    u32 position = display_position(now);
    unsigned line = position / GBA_LINE_CYCLES, cycle = position % GBA_LINE_CYCLES;
    unsigned changes_at = cycle < MATCH_FLAG_AT  ? MATCH_FLAG_AT
                          : cycle < HBLANK_START ? HBLANK_START
                                                 : GBA_LINE_CYCLES;
    *stable_until = MIN(*stable_until, now + changes_at - cycle);
    return IO(gba, DISPSTAT) | (line >= GBA_HEIGHT && line < GBA_LINES - 1 ? DISPSTAT_VBLANK : 0) |
           (cycle >= HBLANK_START ? DISPSTAT_HBLANK : 0) |
           (compared_line(position) == match_line(gba) ? DISPSTAT_MATCH : 0);
}

u16 display_read_vcount(Time now, Time *stable_until) {
    u32 position = display_position(now);
    *stable_until = MIN(*stable_until, now + GBA_LINE_CYCLES - position % GBA_LINE_CYCLES);
    return (u16)(position / GBA_LINE_CYCLES);
}

void display_write_dispstat(Gba *gba, u16 value) {
    unsigned line = compared_line(display_position(gba->hw.now));
    bool matched = match_line(gba) == line;
    IO(gba, DISPSTAT) = value;
    /* The interrupt comes when the match begins, whichever side has moved. */
    if (!matched && match_line(gba) == line)
        irq_raise(gba, IRQ_VCOUNT & enabled_irqs(gba));
    display_schedule(gba);
}

/* The next call to the picture processor follows from the time. */
static void find_next_draw(Display *display, Time now) {
    u32 position = display_position(now);
    unsigned line = position / GBA_LINE_CYCLES, cycle = position % GBA_LINE_CYCLES;
    unsigned step = cycle < LATCH_CYCLE ? DRAW_LATCH : DRAW_FINISH;
    if (cycle >= (line < GBA_HEIGHT ? HBLANK_START : LATCH_CYCLE)) {
        step = DRAW_START;
        line = (line + 1) % GBA_LINES;
    }
    display->draw_line = (u8)line;
    display->draw_step = (u8)step;
    display->draw_at = now + wait_for_line(position, step_cycle(step), line);
}

void display_reset(Gba *gba) {
    gba->hw.display = (Display){0};
    find_next_draw(&gba->hw.display, gba->hw.now);
}

void display_walk(StateWalk *walk, Display *display, Time now) {
    WALK(walk, "frame_count", display->frame_count);
    WALK(walk, "capturing", display->capturing);
    find_next_draw(display, now);
}
