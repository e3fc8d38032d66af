/* Carries for lines whose registers were edited. What no edit touches keeps its recorded value,
 * which also knows of writes that fell between two lines' snapshots. */
#include "core/ppu/carry.h"

static bool register_was_edited(const GbaLine *edited, const GbaLine *recorded, unsigned offset) {
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        if (edited[y].io[offset / 2] != recorded[y].io[offset / 2])
            return true;
    }
    return false;
}

/* Keeps the bits that a write would keep. */
static void mask_registers(GbaLine *lines) {
    u16 kept[IO_SIZE / 2] = {0};
#define X(name, offset, size, readable, writable, route)                                           \
    store_sized((u8 *)kept + offset, writable, size);
    IO_REGISTERS(X)
#undef X
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        for (unsigned i = 0; i < COUNT_OF(lines->io); i++)
            lines[y].io[i] &= kept[i];
    }
}

static void update_mosaic_rows(GbaLine *lines) {
    for (unsigned y = 1; y < GBA_HEIGHT; y++) {
        for (unsigned which = 0; which < 2; which++)
            lines[y].carry.mosaic_rows[which] = next_mosaic_row(
                lines[y - 1].carry.mosaic_rows[which], LINE_IO(&lines[y], MOSAIC), which);
    }
}

/* Line 0's edges count as having held through the frame before. */
static void update_window_rows(GbaLine *lines, unsigned window) {
    bool inside = false;
    for (unsigned y = 0; y < GBA_LINES; y++)
        inside = window_has_row(inside, (&LINE_IO(lines, WIN0V))[window], y);
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        inside = window_has_row(inside, (&LINE_IO(&lines[y], WIN0V))[window], y);
        set_window_bit(&lines[y].carry.window_rows, window, inside);
    }
}

static void update_window_columns(GbaLine *lines, unsigned window) {
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        u16 above = (&LINE_IO(&lines[y ? y - 1 : 0], WIN0H))[window];
        set_window_bit(&lines[y].carry.window_columns, window, window_stays_open(above));
    }
}

/* What the reference gains between the line before `line` and it. */
static i32 step_into(const GbaLine *line, unsigned reference) {
    const GbaLine *above = line - 1;
    if (!(stepping_layers(LINE_IO(above, DISPCNT), above->carry.late_dispcnt) >>
              reference_layer(reference) &
          1))
        return 0;
    return reference_step(above->io, reference, line->carry.mosaic_rows[MOSAIC_BACKGROUNDS]);
}

static void update_reference(GbaLine *edited, const GbaLine *recorded, unsigned reference) {
    bool rewritten = false, restepped = false;
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        rewritten |= reference_register(edited[y].io, reference) !=
                         reference_register(recorded[y].io, reference) ||
                     (edited[y].carry.reloaded ^ recorded[y].carry.reloaded) >> reference & 1;
        restepped |= y && step_into(&edited[y], reference) != step_into(&recorded[y], reference);
    }
    for (unsigned y = 0; (rewritten || restepped) && y < GBA_HEIGHT; y++) {
        i32 *point = &edited[y].carry.reference[reference];
        if (y && !(edited[y].carry.reloaded >> reference & 1))
            *point = add_to_reference(edited[y - 1].carry.reference[reference],
                                      step_into(&edited[y], reference));
        else if (rewritten)
            *point = reference_register(edited[y].io, reference);
    }
}

void gba_update_carries(GbaLine *edited, const GbaLine *recorded) {
    mask_registers(edited);
    if (register_was_edited(edited, recorded, REG_MOSAIC))
        update_mosaic_rows(edited);
    for (unsigned window = 0; window < 2; window++) {
        if (register_was_edited(edited, recorded, REG_WIN0V + 2 * window))
            update_window_rows(edited, window);
        if (register_was_edited(edited, recorded, REG_WIN0H + 2 * window))
            update_window_columns(edited, window);
    }
    for (unsigned reference = 0; reference < REFERENCES; reference++)
        update_reference(edited, recorded, reference);
}
