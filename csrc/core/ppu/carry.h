/* The rules by which one line's carry becomes the next one's, for machines and for recordings. */
#ifndef CORE_PPU_CARRY_H
#define CORE_PPU_CARRY_H

#include "core/ppu/fields.h"

/* References are numbered as in GbaCarry. */
enum { REFERENCES = 4, ALL_REFERENCES = 0xF, REFERENCE_BITS = 28 };

static inline unsigned reference_layer(unsigned reference) {
    return 2 + reference / 2;
}

/* PA of the layer, followed by PB, PC, PD, X and Y. */
static inline const u16 *affine_registers(const u16 *io, unsigned layer) {
    return &io[(layer == 2 ? REG_BG2PA : REG_BG3PA) / 2];
}

static inline i32 reference_register(const u16 *io, unsigned reference) {
    const u16 *halves = affine_registers(io, reference_layer(reference)) + 4 + 2 * (reference % 2);
    return sign_extend(load32(halves), REFERENCE_BITS);
}

/* The layers whose reference points move: only those that are fetched, and affine in this mode. */
static inline unsigned stepping_layers(u16 dispcnt, u16 late_dispcnt) {
    return fetched_layers(dispcnt, late_dispcnt) & mode_transformed(dispcnt_mode(dispcnt));
}

/* What a reference of a stepping layer gains on the way to a line that has `mosaic_row`: PB or PD.
 * Under mosaic it holds, and then jumps a whole block. */
static inline i32 reference_step(const u16 *io, unsigned reference, unsigned mosaic_row) {
    unsigned layer = reference_layer(reference);
    i32 step = (i16)affine_registers(io, layer)[1 + 2 * (reference % 2)];
    if (!(bgcnt_of(io, layer) & BGCNT_MOSAIC))
        return step;
    return mosaic_row ? 0 : step * (i32)mosaic_height(io[REG_MOSAIC / 2], MOSAIC_BACKGROUNDS);
}

static inline i32 add_to_reference(i32 reference, i32 step) {
    return sign_extend((u32)reference + (u32)step, REFERENCE_BITS);
}

/* A counter of four bits: it runs on past a height that was lowered beneath it. */
static inline u8 next_mosaic_row(unsigned row, u16 mosaic, unsigned which) {
    return row + 1 == mosaic_height(mosaic, which) ? 0 : (row + 1) & 15;
}

/* A window is a flag that sets at its start and clears at its end, wherever those are. */
static inline bool window_has_row(bool above, u16 edges, unsigned line) {
    return (above || line == window_start(edges)) && line != window_end(edges);
}

static inline void set_window_bit(u8 *flags, unsigned window, bool value) {
    *flags = (u8)merge_bits(*flags, (u32)value << window, 1u << window);
}

/* A window's flag once the columns from `first` to before `end` have been compared with its edges.
 */
static inline bool window_after(bool open, u16 edges, unsigned first, unsigned end) {
    bool starts = window_start(edges) - first < end - first,
         ends = window_end(edges) - first < end - first;
    return starts && ends ? window_start(edges) > window_end(edges) : starts || (open && !ends);
}

/* The column counter passes all 256 values, so only the order of the edges matters. */
static inline bool window_stays_open(u16 edges) {
    return window_start(edges) > window_end(edges);
}

#endif
