#include "core/ppu/contention.h"

#include "core/machine.h"
#include "core/ppu/render/background.h"

enum { LAST_LINE = GBA_LINES - 1 };

static bool is_blank(const Gba *gba) {
    return (IO(gba, DISPCNT) | gba->hw.ppu.carry.late_dispcnt) & DISPCNT_BLANK;
}

/* The unit follows its enable bit at once, and ignores forced blank. */
static bool sprite_unit_is_on(const Gba *gba) {
    return dispcnt_layers(IO(gba, DISPCNT)) & LAYER_SPRITES;
}

/* ---- Backgrounds ---- */

/* Adds reads that repeat every 32 cycles, from `first` to before `end`. They begin in the first two
 * words of the bits and end in two others, so these are all that differ. */
enum { HEAD, BODY, TAIL, OVERHANG, TAIL_WORD = HBLANK_START / 32 };

static void add_fetches(u32 words[4], u32 pattern, i32 first, i32 end) {
    u32 turned = rotate_right(pattern, (unsigned)-first);
    u64 tail = ((u64)turned << 32 | turned) & (((u64)1 << (end - 32 * TAIL_WORD)) - 1);
    words[HEAD] |= first < 32 ? pattern << first : 0;
    words[BODY] |= turned;
    words[TAIL] |= (u32)tail;
    words[OVERHANG] |= (u32)(tail >> 32);
}

static void add_text_fetches(u32 words[4], const u16 *io, unsigned layer) {
    i32 bpp = bgcnt_of(io, layer) & BGCNT_8BPP ? 8 : 4;
    i32 first = text_fetch_start(layer, io[REG_BG0HOFS / 2 + 2 * layer]);
    i32 last = first + (HBLANK_START - 1 - first) / TILE_CYCLES * TILE_CYCLES;
    u32 pattern = 1;
    UNROLLED
    for (i32 texel = 0; texel < 8; texel += 2)
        pattern |= 1u << text_data_delay(texel, bpp);
    add_fetches(words, pattern, first, last + (last > LAST_TILE_START ? 1 : TILE_CYCLES));
}

static void find_fetches(Gba *gba, unsigned layers) {
    Contention *contention = &gba->contention;
    const u16 *io = gba->hw.io;
    unsigned mode = dispcnt_mode(IO(gba, DISPCNT));
    u64 key = mode << 4 | layers;
    UNROLLED
    for (unsigned layer = 0; layer < 4; layer++)
        key = key << 8 | (bgcnt_of(io, layer) & BGCNT_8BPP) | (io[REG_BG0HOFS / 2 + 2 * layer] & 7);
    if ((key = layers ? key : 0) == contention->backgrounds_key)
        return;
    contention->backgrounds_key = key;

    u32 words[4] = {0};
    for (; layers; layers &= layers - 1) {
        unsigned layer = lowest_bit(layers);
        bool bitmap = mode >= FIRST_BITMAP_MODE;
        if (mode_transformed(mode) >> layer & 1)
            add_fetches(words, (bitmap ? 1 : 3) * 0x11111111u,
                        transformed_fetch_start(layer, bitmap), HBLANK_START);
        else
            add_text_fetches(words, io, layer);
    }
    u32 *busy = contention->backgrounds.busy;
    for (unsigned word = 0; word < TAIL_WORD; word++)
        busy[word] = words[BODY];
    busy[0] = words[HEAD];
    busy[TAIL_WORD] = words[TAIL];
    busy[TAIL_WORD + 1] = words[OVERHANG];
    u8 *next_line = (u8 *)busy + GBA_LINE_CYCLES / 8;
    store32(next_line, words[HEAD]);
    store32(next_line + 4, words[BODY]);
}

/* What line `y` and the next `more` show of the backgrounds' VRAM, if the registers stay as they
 * are. Games draw into a bitmap while it is shown, so for those this is worth narrowing down. */
static ShownVram find_shown_vram(const Gba *gba, unsigned y, i32 more, Time until) {
    u16 dispcnt = IO(gba, DISPCNT);
    ShownVram shown = {until, first_sprite_tile(dispcnt), 0, GBA_VRAM_SIZE};
    if (dispcnt_mode(dispcnt) < FIRST_BITMAP_MODE || gba->hw.pictures.registers_changed)
        return shown;
    GbaLine line = ppu_current_line(gba);
    GbaBackground bg = describe_background(&line, y, 2);
    i32 last = bg.y + more * (i16)IO(gba, BG2PD);
    bool strays = bg.dy || (more && (bg.mosaic || gba->hw.ppu.references_written));
    i32 top = strays ? 0 : MAX(MIN(bg.y, last) >> 8, 0);
    i32 bottom = strays ? bg.height : MIN((MAX(bg.y, last) >> 8) + 1, bg.height);
    shown.start = shown.end = bg.tiles;
    if (top < bottom) {
        shown.start += (u32)(top * bg.width * bg.bpp / 8);
        shown.end += (u32)(bottom * bg.width * bg.bpp / 8);
    }
    return shown;
}

/* Whether the picture's remaining lines will all be fetched as this one is. */
static bool lines_repeat(const Gba *gba) {
    const Ppu *ppu = &gba->hw.ppu;
    u16 dispcnt = IO(gba, DISPCNT);
    return gba->shortcuts & GBA_SHORTCUT_LAZY_EVENTS && ppu->carry.late_dispcnt == dispcnt &&
           ppu->dispcnt_queue[0] == dispcnt && ppu->dispcnt_queue[1] == dispcnt;
}

/* Looks past the present line, whose successors repeat it. A recording must find all of VRAM as it
 * was on each line. */
static void look_ahead(Gba *gba, unsigned y, bool shows_nothing) {
    enum { LINES_AHEAD = 8 };
    Contention *contention = &gba->contention;
    BusReads *reads = &contention->backgrounds;
    reads->length = (GBA_HEIGHT - y) * GBA_LINE_CYCLES;
    Time end = reads->start + (Time)reads->length;
    if (gba->renderer.recorder)
        return;
    contention->shown_soon =
        shows_nothing ? (ShownVram){end, GBA_VRAM_SIZE, 0, 0}
                      : find_shown_vram(gba, y, LINES_AHEAD - 1,
                                        MIN(end, reads->start + LINES_AHEAD * GBA_LINE_CYCLES));
}

void contention_refresh(Gba *gba, Time now) {
    Contention *contention = &gba->contention;
    if (now >= gba->hw.display.draw_at)
        display_catch_up(gba, now);
    u32 position = display_position(now);
    unsigned line = position / GBA_LINE_CYCLES, cycle = position % GBA_LINE_CYCLES;
    u32 sprites_begin = LAST_LINE * GBA_LINE_CYCLES + LATCH_CYCLE;
    if (line >= GBA_HEIGHT && position < sprites_begin) {
        contention->until = contention->quiet_until = now + sprites_begin - position;
        return;
    }
    contention->until = gba->hw.display.draw_at;
    bool rests = gba->hw.ppu.carry.late_dispcnt & DISPCNT_BLANK && !sprite_unit_is_on(gba);
    contention->quiet_until = rests ? contention->until : 0;
    contention->backgrounds.start = now - cycle;
    contention->backgrounds.length = (u64)(contention->until - (now - cycle));
    unsigned drawn = gba->hw.pictures.lines_drawn;
    if (line < GBA_HEIGHT && lines_repeat(gba))
        look_ahead(gba, line, rests || drawn < line + (cycle >= HBLANK_START));
    gba->renderer.layers_stale = true;
    find_fetches(gba, line < GBA_HEIGHT && !is_blank(gba)
                          ? fetched_layers(IO(gba, DISPCNT), gba->hw.ppu.carry.late_dispcnt) &
                                BACKGROUNDS
                          : 0);
    contention->shown_now =
        line < GBA_HEIGHT && cycle < HBLANK_START && drawn == line
            ? find_shown_vram(gba, line, 0, contention->until)
            : (ShownVram){contention->until, first_sprite_tile(IO(gba, DISPCNT)), 0, 0};
}

/* ---- The palette ---- */

/* Whether the pixel looks up its colour in front, or the one behind. Unless the registers settle
 * that, it takes the line's layers as they stand now. */
static bool reads_color(Gba *gba, unsigned y, unsigned x, bool behind) {
    Contention *contention = &gba->contention;
    u16 bldcnt = IO(gba, BLDCNT);
    unsigned mode = dispcnt_mode(IO(gba, DISPCNT));
    bool may_blend = bldcnt_second(bldcnt) &&
                     (bldcnt_effect(bldcnt) == GBA_EFFECT_ALPHA || sprite_unit_is_on(gba));
    if (behind ? !may_blend : !mode_has_direct_colors(mode))
        return !behind;

    GbaLine line = ppu_current_line(gba);
    Scene scene = ppu_current_scene(gba, &line, y);
    if (gba->renderer.layers_stale) {
        Strip strips[4];
        forget_strips(scene.strips = strips);
        prepare_layers(choose_kernels(gba->shortcuts), &scene, &contention->planes);
        gba->renderer.layers_stale = false;
    }
    GbaVerdict verdict;
    judge_pixel(&scene, &contention->planes, x, &verdict);
    return (!behind || verdict.effect == GBA_EFFECT_ALPHA) &&
           !(contention->planes.direct >> verdict.order[behind] & 1);
}

Time palette_free_at(Gba *gba, Time at) {
    u32 position = display_position(at), y = position / GBA_LINE_CYCLES;
    u32 elapsed = position % GBA_LINE_CYCLES - COMPOSE_START, phase = elapsed % DOT;
    bool may_read = y < GBA_HEIGHT && elapsed < DOT * GBA_WIDTH && !is_blank(gba) &&
                    (phase == FRONT_COLOR_DELAY || phase == BEHIND_COLOR_DELAY);
    return at + (may_read && reads_color(gba, y, elapsed / DOT, phase == BEHIND_COLOR_DELAY));
}

/* ---- Sprites ---- */

/* Whether a line's sprites, begun this many cycles ago, have reached the latch of that line. */
static bool has_latched(Time cycles) {
    return SPRITE_START + cycles >= LATCH_CYCLE;
}

/* The line that the unit is preparing, for how long it has been, and its copy of OAM for that. No
 * entry of the copy changes once the unit has passed it. */
typedef struct {
    i32 y, cycles;
    const u8 *oam;
} SpriteLine;

static SpriteLine sprite_line_at(const Gba *gba, Time at) {
    u32 position = display_position(at + GBA_FRAME_CYCLES - SPRITE_START);
    i32 cycles = (i32)(position % GBA_LINE_CYCLES);
    return (SpriteLine){(i32)(position / GBA_LINE_CYCLES), cycles,
                        has_latched(cycles) ? gba->hw.ppu.line_oam : gba->hw.ppu.next_oam};
}

/* Follows the unit up to the last step at or before `at`. NULL where it prepares no line. */
static const SpriteScan *scan_sprites(Gba *gba, Time at) {
    SpriteScan *scan = &gba->contention.scan;
    SpriteLine line = sprite_line_at(gba, at);
    i32 cycles = line.cycles;
    if (line.y >= GBA_HEIGHT)
        return NULL;
    if (scan->began != at - cycles || scan->step > cycles / SPRITE_STEP)
        *scan = (SpriteScan){.began = at - cycles};
    scan->step = cycles / SPRITE_STEP;
    for (;;) {
        i32 reached =
            MIN(scan->latest.next_entry + oam_reads_by(scan->latest, scan->step), GBA_SPRITES);
        if (scan->entries >= reached)
            break;
        GbaSprite sprite;
        scan->entries = (i32)next_sprite_on_line(line.oam, (unsigned)scan->entries,
                                                 (unsigned)reached, line.y, &sprite);
        if (scan->entries < reached) {
            scan->previous = scan->latest;
            scan->latest = next_sprite_turn(scan->latest, scan->entries++, &sprite);
        }
    }
    return scan;
}

static bool reads_oam(const SpriteScan *scan) {
    const SpriteTurn *drawn = scan->step >= scan->latest.begin ? &scan->latest : &scan->previous;
    if (scan->step > drawn->begin && scan->step < drawn->end - 1)
        return false;
    i32 left = GBA_SPRITES - scan->latest.next_entry;
    return scan->step < scan->latest.begin ||
           (left && scan->step <= oam_read_step(scan->latest, left - 1));
}

Time oam_free_at(Gba *gba, Time at) {
    bool is_step = (at + BOOT_POSITION - SPRITE_START) % SPRITE_STEP == 0;
    const SpriteScan *scan = is_step && sprite_unit_is_on(gba) ? scan_sprites(gba, at) : NULL;
    return at + (scan && scan->step <= last_sprite_step(IO(gba, DISPCNT)) && reads_oam(scan));
}

/* Adds a read in each step from `first` to before `end`. */
static void add_sprite_reads(u32 *busy, i32 first, i32 end) {
    enum { STEPS = 32 / SPRITE_STEP }; /* in a word */
    for (; first < end; first = (first / STEPS + 1) * STEPS) {
        i32 count = MIN(end - first, STEPS);
        busy[first / STEPS] |= 0x55555555u >> SPRITE_STEP * (STEPS - count)
                                                  << SPRITE_STEP * (first % STEPS);
    }
}

void find_sprite_reads(Gba *gba, Time at) {
    BusReads *reads = &gba->contention.sprites;
    SpriteLine line = sprite_line_at(gba, at);
    fill_bytes(reads->busy, 0, sizeof reads->busy);
    reads->start = at - line.cycles;
    reads->length = GBA_LINE_CYCLES;
    if (!sprite_unit_is_on(gba) || line.y >= GBA_HEIGHT)
        return;
    i32 end = last_sprite_step(IO(gba, DISPCNT)) + 1;
    for (SpriteTurn turn = {0}; turn.end < end;) {
        GbaSprite sprite;
        unsigned number =
            next_sprite_on_line(line.oam, (unsigned)turn.next_entry, GBA_SPRITES, line.y, &sprite);
        if (number == GBA_SPRITES)
            break;
        turn = next_sprite_turn(turn, (i32)number, &sprite);
        add_sprite_reads(reads->busy, turn.begin + turn.affine, MIN(turn.end, end));
    }
}

bool sprite_unit_has_read(Gba *gba, u32 offset) {
    const SpriteScan *scan = scan_sprites(gba, gba->hw.now);
    i32 entry = (i32)(offset / OAM_ENTRY_SIZE);
    if (!scan || has_latched(gba->hw.now - scan->began) || entry >= scan->entries)
        return false;
    /* The third attribute of the latest sprite may be yet to come. */
    i32 third_read = scan->latest.begin - 1 - (scan->latest.affine ? MATRIX_READS : 0);
    return offset % OAM_ENTRY_SIZE < 4 || entry + 1 != scan->latest.next_entry ||
           third_read <= scan->step;
}
