/* Any video memory and registers, changing from line to line. Every renderer, a redrawn recording
 * and a pixel's explanation must agree. Then the recording is damaged, as a pickle may be. */
#include "fuzz.h"

enum {
    REGISTERS_SIZE = 0x58,
    OWN_OAM_SIZE = 64, /* the rest is noise */
    FORCED_BLANK = 0x80,
    TALLEST_BAND = 24, /* other lines are blank, to save time */
    CHANGE_LIMIT = 32,
    PIXELS = GBA_WIDTH * GBA_HEIGHT,
};

typedef struct {
    unsigned shortcuts, tool, x, y, number, top, height;
    uint32_t noise;
    Input damage, registers, oam, changes;
} Scene;

static Scene scene_take(Input input) {
    Scene scene;
    scene.shortcuts = ~take(&input, 1);
    scene.tool = take(&input, 1);
    scene.x = take(&input, 1) % GBA_WIDTH;
    scene.top = take(&input, 1) % GBA_HEIGHT;
    scene.height = 1 + take(&input, 1) % TALLEST_BAND;
    scene.y = (scene.top + take(&input, 1) % scene.height) % GBA_HEIGHT;
    scene.number = take(&input, 1);
    scene.noise = take(&input, 4);
    scene.damage = take_part(&input, 20);
    scene.registers = take_part(&input, REGISTERS_SIZE);
    scene.oam = take_part(&input, OWN_OAM_SIZE);
    scene.changes = take_part(&input, 6 * CHANGE_LIMIT);
    return scene;
}

/* Runs of zeros among random bytes, so that some texels are transparent. */
static void fill(Gba *gba, GbaRegion region, uint32_t seed) {
    static uint32_t noise[2 * GBA_VRAM_SIZE / 4];
    if (!noise[COUNT_OF(noise) - 1])
        for (uint32_t i = 0; i < COUNT_OF(noise); i++)
            noise[i] = scramble(i / 4) % 4 || i == COUNT_OF(noise) - 1 ? scramble(~i) : 0;
    size_t size;
    uint8_t *memory = gba_memory(gba, region, &size);
    if (seed)
        memcpy(memory, (uint8_t *)noise + seed % GBA_VRAM_SIZE, size);
}

static void apply(Gba *gba, Input change) {
    size_t size;
    unsigned place = take(&change, 1) % 8, offset = 2 * take(&change, 2), value = take(&change, 2);
    if (place >= 3) {
        gba_io_write(gba, offset % REGISTERS_SIZE, value, 2);
        return;
    }
    uint8_t *memory = gba_memory(gba, GBA_REGION_PALETTE + place, &size);
    memcpy(memory + offset % size, &value, 2);
    gba_notice_host_writes(gba);
}

static void set_blank(Gba *gba, bool blank) {
    gba_io_write(gba, 0, (gba_io_peek(gba, 0) & ~FORCED_BLANK) | (blank ? FORCED_BLANK : 0), 2);
}

/* From the start of line 160 to the next. */
static void play_frame(Gba *gba, const Scene *scene) {
    uint64_t band = gba_cycles(gba) + (GBA_LINES - GBA_HEIGHT + scene->top) * GBA_LINE_CYCLES;
    uint64_t frame = gba_frame_count(gba), end = gba_cycles(gba) + GBA_FRAME_CYCLES - 100;
    unsigned band_cycles = scene->height * GBA_LINE_CYCLES;
    run_to(gba, band - 100);
    set_blank(gba, false);
    uint64_t time = band;
    for (Input changes = scene->changes; changes.size;) {
        time += 16 * take(&changes, 1);
        if (time > band + band_cycles || time > end)
            break;
        run_to(gba, time);
        apply(gba, take_part(&changes, 5));
    }
    run_to(gba, band + band_cycles < end ? band + band_cycles : end);
    set_blank(gba, true);
    while (gba_frame_count(gba) == frame)
        gba_run(gba, UINT64_MAX, GBA_RUN_DRAW);
}

static Gba *start(const Scene *scene, unsigned shortcuts) {
    static GbaImage *rom;
    static const uint32_t HALT[] = {0xEF020000, 0xEAFFFFFD}; /* for ever, with no interrupt on */
    if (!rom)
        rom = gba_image_new(HALT, sizeof HALT);
    Gba *gba = gba_new(rom, builtin_bios(), false);
    gba_set_shortcuts(gba, shortcuts);
    gba_run(gba, UINT64_MAX, 0);
    for (unsigned i = 0; i < 3; i++)
        fill(gba, GBA_REGION_PALETTE + i, scene->noise >> 4 * i);
    size_t size;
    memcpy(gba_memory(gba, GBA_REGION_OAM, &size), scene->oam.data, scene->oam.size);
    gba_notice_host_writes(gba);
    Input registers = scene->registers;
    for (unsigned offset = 0; offset < REGISTERS_SIZE; offset += 2)
        gba_io_write(gba, offset, take(&registers, 2), 2);
    set_blank(gba, true);
    return gba;
}

/* The buffers are of the exact size, for the sanitizer to guard. */
static void use_tool(const Scene *scene, const GbaRecording *recording, const uint16_t *screen) {
    void *out = NULL;
    GbaBackground map;
    GbaSprite sprites[GBA_SPRITES], *sprite = &sprites[scene->number % GBA_SPRITES];
    GbaFormat format = scene->number % 4;
    switch (scene->tool % 8) {
    case 0:
        REQUIRE(gba_redraw_sources(recording, scene->shortcuts, out = malloc(sizeof(GbaSources))));
        break;
    case 1:
        out = malloc(sizeof(GbaLayer));
        REQUIRE(
            gba_redraw_layer(recording, scene->shortcuts, scene->number % GBA_LAYER_BACKDROP, out));
        break;
    case 2:
        gba_describe_background(&recording->lines[scene->y], scene->y, scene->number % 4, &map);
        if (map.width * map.height <= 256 * 256 || scene->tool == 2)
            REQUIRE(gba_draw_map(recording, scene->y, scene->number % 4,
                                 out = malloc(2 * map.width * map.height)));
        break;
    case 3:
        gba_decode_sprites(recording->oams + recording->oam_of[scene->y] * GBA_OAM_SIZE, sprites);
        out = malloc(2 * sprite->width * sprite->height);
        REQUIRE(gba_draw_sprite(recording, scene->y, scene->number % GBA_SPRITES, out));
        break;
    case 4:
        out = malloc((scene->x + 1) * (scene->y + 1) * gba_format_size(format));
        gba_convert(screen, format, scene->x + 1, scene->y + 1, scene->shortcuts, out);
        break;
    default: REQUIRE(gba_redraw(recording, scene->shortcuts, out = malloc(2 * PIXELS)));
    }
    free(out);
}

static void use_damaged(const Scene *scene, GbaRecording recording, const uint16_t *screen) {
    static GbaLine lines[GBA_HEIGHT];
    static GbaPixel pixel;
    memcpy(lines, recording.lines, sizeof lines);
    for (Input damage = scene->damage; damage.size;) {
        size_t offset = take(&damage, 1) % (sizeof *lines / 4) * 4;
        uint32_t flips = take(&damage, 4), word;
        memcpy(&word, (uint8_t *)&lines[scene->y] + offset, sizeof word);
        word ^= flips;
        memcpy((uint8_t *)&lines[scene->y] + offset, &word, sizeof word);
    }
    if (scene->number & 0x80)
        gba_update_carries(lines, recording.lines);
    recording.lines = lines;
    if (scene->tool & 0x80) {
        recording.hidden_layers = scene->noise;
        memset(recording.hidden_sprites, scene->noise >> 8, sizeof recording.hidden_sprites);
    }
    REQUIRE(gba_recording_is_valid(&recording));
    REQUIRE(gba_explain(&recording, scene->x, scene->y, &pixel));
    use_tool(scene, &recording, screen);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint16_t redrawn[PIXELS];
    static GbaPixel pixel;
    Scene scene = scene_take((Input){data, size});
    Gba *plain = start(&scene, GBA_SHORTCUT_DECODED), *fast = start(&scene, scene.shortcuts);
    play_frame(plain, &scene);
    play_frame(fast, &scene);
    REQUIRE(!memcmp(gba_screen(plain), gba_screen(fast), sizeof redrawn));
    REQUIRE(gba_start_recording(plain));
    play_frame(plain, &scene);
    play_frame(fast, &scene); /* which may now keep lines */
    const uint16_t *screen = gba_screen(plain);
    REQUIRE(!memcmp(screen, gba_screen(fast), sizeof redrawn));

    GbaRecording recording;
    REQUIRE(gba_recording(plain, &recording) && gba_recording_is_valid(&recording));
    REQUIRE(gba_redraw(&recording, scene.shortcuts, redrawn));
    REQUIRE(!memcmp(screen, redrawn, sizeof redrawn));
    REQUIRE(gba_explain(&recording, scene.x, scene.y, &pixel));
    REQUIRE(pixel.color == screen[scene.y * GBA_WIDTH + scene.x]);
    use_damaged(&scene, recording, screen);
    gba_free(plain);
    gba_free(fast);
    return 0;
}
