/* The display's timing: line counter, status flags, and the interrupts and DMA that they start.
 *
 * The beam's position is a function of the time alone. Lines are handed to the picture processor
 * late, when something that they depend on is about to change or a run ends. */
#ifndef CORE_PPU_DISPLAY_H
#define CORE_PPU_DISPLAY_H

#include "core/ppu/read_times.h"
#include "core/state/walk.h"

enum {
    /* Where the beam is when the BIOS enters the game (alyosha's start_up tests). */
    BOOT_LINE = 126,
    BOOT_POSITION = BOOT_LINE * GBA_LINE_CYCLES + 847,
};

typedef struct {
    u64 frame_count;
    /* The next call to the picture processor: its time, its line, and which of the line's three. */
    Time draw_at;
    u8 draw_line, draw_step;
    u8 capturing; /* DMA 3 was set to video capture when this frame began */
} Display;

/* Cycles since line 0 began. */
static inline u32 display_position(Time now) {
    return (u32)((u64)(now + BOOT_POSITION) % GBA_FRAME_CYCLES);
}

/* The first time after `now` at which the beam is at `position`. */
static inline Time display_next_time_at(Time now, u32 position) {
    u32 current = display_position(now);
    return now + (position > current ? position - current : position + GBA_FRAME_CYCLES - current);
}

void display_reset(Gba *gba);
/* Draws what is due by `now`. */
void display_catch_up(Gba *gba, Time now);
void display_schedule(Gba *gba);
void display_on_deadline(Gba *gba);
void display_on_irq_deadline(Gba *gba);
/* The interrupts that it raises at this time, with DISPSTAT as it is. */
unsigned display_irqs_at(const Gba *gba, Time time);

/* These also lower `stable_until` to the first time at which the value may differ. */
u16 display_read_dispstat(const Gba *gba, Time now, Time *stable_until);
u16 display_read_vcount(Time now, Time *stable_until);
void display_write_dispstat(Gba *gba, u16 value);

void display_walk(StateWalk *walk, Display *display, Time now);

#endif
