/* Writes that come while the display is at work on a line.
 *
 * A line is drawn when its HBlank begins, from the registers and memory as they are then. For each
 * write that came after the display may have read the old value, a GbaLateWrite keeps that value.
 */
#include "core/machine.h"
#include "core/ppu/render/background.h"

/* The line that is drawn next, and the present time from its start. */
typedef struct {
    unsigned line;
    i32 cycle;
} Beam;

static Beam beam_at(Time now) {
    enum { LEAD = GBA_LINE_CYCLES - HBLANK_START };
    u32 position = display_position(now + LEAD);
    Beam beam = {position / GBA_LINE_CYCLES, (i32)(position % GBA_LINE_CYCLES) - LEAD};
    return beam.line == GBA_LINES - 1 ? (Beam){0, beam.cycle - GBA_LINE_CYCLES} : beam;
}

/* Whether the sprite unit reads it, which works a line ahead. */
static bool concerns_sprites(GbaRegion region, u32 offset) {
    return region == GBA_REGION_OAM || (region == GBA_REGION_VRAM && offset >= SPRITE_TILES) ||
           (region == GBA_REGION_IO && offset == REG_DISPCNT);
}

static void record(Gba *gba, Beam beam, Route route, u16 before, u16 after) {
    Pictures *pictures = &gba->hw.pictures;
    bool is_drawn = beam.line < GBA_HEIGHT && pictures->lines_drawn == beam.line;
    /* Only the host, whose writes take no time, can reach the limit. */
    if (before == after || !is_drawn || beam.cycle < SPRITE_START ||
        pictures->late_count == LATE_WRITE_LIMIT)
        return;
    pictures->late[pictures->late_count++] = (GbaLateWrite){
        route.offset, before, after, (i16)beam.cycle, (u8)beam.line, (u8)route.region};
    pictures->registers_changed |= route.region == GBA_REGION_IO;
}

void ppu_retire_late_writes(Pictures *pictures) {
    unsigned kept = 0;
    for (unsigned i = 0; i < pictures->late_count; i++) {
        GbaLateWrite write = pictures->late[i];
        write.cycle -= GBA_LINE_CYCLES;
        write.line++;
        if (write.cycle >= SPRITE_START && concerns_sprites(write.region, write.offset))
            pictures->late[kept++] = write;
    }
    pictures->late_count = (u16)kept;
    pictures->registers_changed = false;
}

/* ---- Registers ---- */

/* The cycle from which a line reads the register, or AFTER_THE_LINE if only its carry does. */
static i32 first_use(u32 offset) {
    if (offset == REG_DISPCNT)
        return SPRITE_START;
    if (offset >= REG_BG2PA && offset < REG_WIN0H) /* of each layer's eight, PA and PC */
        return offset % 16 == 0 || offset % 16 == 4 ? FETCH_START : AFTER_THE_LINE;
    if (offset == REG_WIN0V || offset == REG_WIN1V)
        return AFTER_THE_LINE;
    return offset < REG_WININ || offset == REG_MOSAIC ? 0 : COMPOSE_START;
}

/* The columns that the windows have passed saw the old edges, and the rest see the new ones. */
static void move_window_edges(Gba *gba, unsigned window, u16 edges) {
    Ppu *ppu = &gba->hw.ppu;
    u32 position = display_position(gba->hw.now);
    u32 column = (u32)first_read_after((i32)(position % GBA_LINE_CYCLES), WINDOW_START, DOT);
    if (position >= GBA_HEIGHT * GBA_LINE_CYCLES || column >= WINDOW_COLUMNS)
        return;
    u8 open = ppu->window_column ? ppu->windows_open : ppu->carry.window_columns;
    for (unsigned i = 0; i < 2; i++)
        set_window_bit(
            &open, i,
            window_after(open >> i & 1, IO_AT(gba, REG_WIN0H + 2 * i), ppu->window_column, column));
    ppu->windows_open = open;
    ppu->window_column = (u8)column;
    set_window_bit(&ppu->windows_left_open, window,
                   window_after(open >> window & 1, edges, column, WINDOW_COLUMNS));
}

/* Notes the tile that each of these backgrounds has taken last, as they are being switched off. */
static void hold_tiles(Gba *gba, unsigned layers) {
    u32 position = display_position(gba->hw.now), y = position / GBA_LINE_CYCLES;
    i32 cycle = MIN((i32)(position % GBA_LINE_CYCLES), LAST_TILE_START);
    GbaLine line = ppu_current_line(gba);
    for (; layers && y < GBA_HEIGHT; layers &= layers - 1) {
        unsigned layer = lowest_bit(layers);
        i32 scroll = text_left(&line, layer);
        i32 taken = first_read_after(cycle, text_fetch_start(layer, scroll), TILE_CYCLES);
        gba->hw.ppu.carry.held_x[layer] =
            (u16)(scroll + 8 * ((taken ? taken : GBA_WIDTH / 8 + 1) - 1));
        gba->hw.ppu.carry.held_y[layer] = (u16)(text_top(&line, y, layer) - !taken);
    }
}

/* Each layer's X and Y are the second half of its 16 bytes. */
static bool is_reference(u32 offset) {
    return offset % 16 >= 8;
}

/* The carry has the line's reference points from its first cycle on. A write that is still in time
 * for REFERENCE_CYCLE corrects them. */
static void write_affine_register(Gba *gba, Beam beam, u32 offset, u16 value) {
    Ppu *ppu = &gba->hw.ppu;
    GbaCarry *carry = &ppu->carry;
    const u16 *io = gba->hw.io;
    unsigned reference = (offset >= REG_BG3PA) * 2 + offset / 4 % 2, bit = 1u << reference;
    if (beam.cycle < 0 || beam.cycle >= REFERENCE_CYCLE || beam.line >= GBA_HEIGHT) {
        ppu->references_written |= is_reference(offset) ? bit : 0;
        return;
    }
    unsigned row = carry->mosaic_rows[MOSAIC_BACKGROUNDS];
    unsigned stepped =
        stepping_layers(IO(gba, DISPCNT), carry->late_dispcnt) ^ ppu->stepping_changed;
    i32 *point = &carry->reference[reference], old_step = reference_step(io, reference, row);
    IO_AT(gba, offset) = value;
    carry->reloaded |= is_reference(offset) ? bit : 0;
    if (carry->reloaded & bit)
        *point = reference_register(io, reference);
    else if (stepped >> reference_layer(reference) & 1)
        *point = add_to_reference(*point, reference_step(io, reference, row) - old_step);
}

static void change_dispcnt(Gba *gba, Beam beam, u16 old, u16 value) {
    Ppu *ppu = &gba->hw.ppu;
    u16 late = ppu->carry.late_dispcnt;
    unsigned switched_off = enabled_layers(old, late) & ~dispcnt_layers(value) & BACKGROUNDS;
    if (switched_off)
        hold_tiles(gba, switched_off);
    if (beam.cycle < 0 && beam.line - 1 < GBA_HEIGHT - 1) /* in an HBlank between two lines */
        ppu->stepping_changed ^= (u8)(stepping_layers(old, late) ^ stepping_layers(value, late));
}

void ppu_write_register(Gba *gba, u32 offset, u16 value) {
    Hardware *hw = &gba->hw;
    u16 old = IO_AT(gba, offset);
    bool is_affine = offset >= REG_BG2PA && offset < REG_WIN0H;
    if (value == old && !(is_affine && is_reference(offset)))
        return;
    if (hw->now >= hw->display.draw_at)
        display_catch_up(gba, hw->now);
    contention_forget(&gba->contention);

    Beam beam = beam_at(hw->now);
    if (is_affine)
        write_affine_register(gba, beam, offset, value);
    else if (offset == REG_WIN0H || offset == REG_WIN1H)
        move_window_edges(gba, offset == REG_WIN1H, value);
    else if (offset == REG_DISPCNT)
        change_dispcnt(gba, beam, old, value);
    if (beam.cycle >= first_use(offset))
        record(gba, beam, (Route){GBA_REGION_IO, offset}, old, value);
    IO_AT(gba, offset) = value;
}

/* ---- Memory ---- */

/* What the sprite unit has yet to read for the next line, it will find changed. A matrix may serve
 * sprites on both sides of the write, so that changes at once, with a record. */
static void write_oam_ahead(Gba *gba, Beam beam, Route route, u16 value) {
    u8 *ahead = gba->hw.ppu.next_oam + route.offset;
    if (load16(ahead) == value)
        return;
    if (route.offset % OAM_ENTRY_SIZE == OAM_MATRIX_OFFSET)
        record(gba, beam, route, load16(ahead), value);
    else if (sprite_unit_has_read(gba, route.offset))
        return;
    store16(ahead, value);
    gba->renderer.next_oam_differs = true;
    gba->contention.sprites.length = 0;
}

void ppu_before_store(Gba *gba, Route route, const u8 *memory, u32 value, unsigned size) {
    Beam beam = beam_at(gba->hw.now);
    for (unsigned at = 0; at < size; at += 2, value >>= 16) {
        Route half = {route.region, route.offset + at};
        if (route.region == GBA_REGION_OAM)
            write_oam_ahead(gba, beam, half, (u16)value);
        else if (route.region == GBA_REGION_VRAM || beam.cycle >= COMPOSE_START)
            record(gba, beam, half, load16(memory + at), (u16)value);
    }
}
