/* The scenes in the valley: layers, sprite mapping, windows and a shared matrix. */
#include "arithmetic.h"
#include "assets.h"
#include "scene.h"
#include "sprites.h"

enum { VALLEY_DISPLAY = DISPCNT_BG1 | DISPCNT_BG2 | DISPCNT_BG3 };

static Sprite balloons[3];

static void enter_valley(void) {
    layer_load(1, &meadow_art, 1);
    layer_load(2, &mountains_art, 2);
    layer_load(3, &clouds_art, 3);
    balloons[0] = sprite_load(&red_balloon_art);
    balloons[1] = sprite_load(&gold_balloon_art);
    balloons[2] = sprite_load(&violet_balloon_art);
}

/* Each balloon has the priority of one layer, so it flies just in front of that layer. */
static void update_valley(void) {
    static const struct {
        u8 x, y;
    } homes[] = {{44, 100}, {196, 92}, {124, 58}};
    int time = scene_frame;
    BGHOFS(1) = time / 2;
    BGHOFS(2) = time / 4;
    BGHOFS(3) = time / 8;
    for (int i = 0; i < COUNT(balloons); i++)
        sprite_draw(balloons[i], homes[i].x + wave(time / 2 + 80 * i, 14),
                    homes[i].y + wave(time + 100 * i, 8), i + 1, 0);
}

static void update_layers(void) {
    layer_set_priority(1, variant == 1 ? 3 : 1);
    layer_set_priority(3, variant == 2 ? 0 : 3);
    update_valley();
}

const Scene layers_scene = {
    .name = "layers",
    .heading = "LAYERS AND PRIORITIES",
    .captions = {"A: MEADOW IN FRONT", "A: MEADOW BEHIND", "A: CLOUDS IN FRONT"},
    .sky = day_sky,
    .display = VALLEY_DISPLAY,
    .enter = enter_valley,
    .update = update_layers,
};

/* The same two pictures are stored both ways. Only the pair that DISPCNT agrees with is whole. */

static Sprite stored_1d[2], stored_2d[2];

static void enter_mapping(void) {
    enum { FREE_TILE = 516 };
    /* A wrong mapping reads the tiles nearby. Let those be letters, not an earlier scene's. */
    for (int offset = 0; offset < OBJ_VRAM_SIZE; offset += lettered_tiles_art.tiles_size)
        video_copy(OBJ_VRAM + offset, lettered_tiles_art.tiles, lettered_tiles_art.tiles_size);
    stored_1d[0] = sprite_load(&lettered_tiles_art);
    stored_1d[1] = sprite_load(&red_balloon_art);
    stored_2d[0] = sprite_load_2d(&lettered_tiles_art, FREE_TILE);
    stored_2d[1] = sprite_load_2d(&red_balloon_art, FREE_TILE + 4);
    enter_valley();
    text_write(3, 3, TEXT_PLAIN, "STORED 1D");
    text_write(18, 3, TEXT_PLAIN, "STORED 2D");
}

static void update_mapping(void) {
    DISPCNT = (DISPCNT & ~DISPCNT_OBJ_1D) | (variant ? 0 : DISPCNT_OBJ_1D);
    BGHOFS(3) = scene_frame / 8;
    for (int i = 0; i < 2; i++) {
        sprite_draw(stored_1d[i], 40 + 40 * i, 72, 0, 0);
        sprite_draw(stored_2d[i], 160 + 40 * i, 72, 0, 0);
    }
}

const Scene mapping_scene = {
    .name = "mapping",
    .heading = "SPRITE MAPPING",
    .captions = {"A: READ AS 1D", "A: READ AS 2D"},
    .sky = dawn_sky,
    .display = VALLEY_DISPLAY,
    .enter = enter_mapping,
    .update = update_mapping,
};

static Sprite window_star;

static void enter_windows(void) {
    enter_valley();
    window_star = sprite_load(&star_art);
    BLDCNT = BLEND_DARKEN | (LAYER_ALL & ~LAYER_BG0);
    BLDY = 9;
}

static void place_window(int window, int x, int y, int width, int height) {
    WINH(window) = WINDOW_SPAN(x, x + width);
    WINV(window) = WINDOW_SPAN(y, y + height);
}

/* Window 0 shows every layer, window 1 leaves out the mountains, and the star the meadow. */
static void update_windows(void) {
    int time = scene_frame;
    int everything = LAYER_ALL & ~WINDOW_EFFECTS;
    int inside = everything | (variant ? WINDOW_EFFECTS : 0), outside = inside ^ WINDOW_EFFECTS;
    WININ = WINDOW_MASKS(inside, inside & ~LAYER_BG2);
    WINOUT = WINDOW_MASKS(outside, inside & ~LAYER_BG1);
    place_window(0, 12 + wave(time, 8), 62, 60, 80);
    place_window(1, 174, 40 + wave(time, 16), 58, 64);
    u32 matrix = sprite_matrix(rotation(time / 2, ONE * 3 / 2));
    sprite_draw(window_star, 124, 92, 3, matrix | SPRITE_DOUBLE_SIZE | SPRITE_WINDOW);
    update_valley();
}

const Scene windows_scene = {
    .name = "windows",
    .heading = "WINDOWS",
    .captions = {"A: DARK OUTSIDE", "A: DARK INSIDE"},
    .sky = day_sky,
    .display = VALLEY_DISPLAY | DISPCNT_WIN0 | DISPCNT_WIN1 | DISPCNT_OBJ_WIN,
    .enter = enter_windows,
    .update = update_windows,
};

static Sprite pinwheels[2], pinwheel_stick;

static void enter_shared_matrix(void) {
    enter_valley();
    pinwheels[0] = sprite_load(&rainbow_pinwheel_art);
    pinwheels[1] = sprite_load(&candy_pinwheel_art);
    pinwheel_stick = sprite_load(&stick_art);
}

static void update_shared_matrix(void) {
    int time = scene_frame;
    u32 first = sprite_matrix(rotation(time, ONE * 5 / 4 + wave(2 * time, ONE / 8)));
    u32 second = variant ? sprite_matrix(rotation(-3 * time, ONE * 3 / 4)) : first;
    sprite_draw(pinwheels[0], 72, 72, 1, first | SPRITE_DOUBLE_SIZE);
    sprite_draw(pinwheels[1], 168, 72, 1, second | SPRITE_DOUBLE_SIZE);
    for (int y = 96; y <= 128; y += 32) {
        sprite_draw(pinwheel_stick, 72, y, 1, 0);
        sprite_draw(pinwheel_stick, 168, y, 1, 0);
    }
    BGHOFS(3) = time / 8;
}

const Scene shared_matrix_scene = {
    .name = "shared matrix",
    .heading = "TWO AFFINE SPRITES",
    .captions = {"A: ONE MATRIX", "A: A MATRIX EACH"},
    .sky = dawn_sky,
    .display = VALLEY_DISPLAY,
    .enter = enter_shared_matrix,
    .update = update_shared_matrix,
};
