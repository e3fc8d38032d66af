/* The scenes in the air: a rotating map, and double size. */
#include "arithmetic.h"
#include "assets.h"
#include "scene.h"
#include "sprites.h"

enum { CENTRE_X = SCREEN_WIDTH / 2, CENTRE_Y = SCREEN_HEIGHT / 2 };

static Sprite plane, plane_shadow;

static void enter_rotation(void) {
    layer_load(1, &clouds_art, 1);
    layer_load_affine(&islands_art, 2);
    plane = sprite_load(&plane_art);
    plane_shadow = sprite_load(&plane_shadow_art);
    BLDCNT = BLEND_ALPHA | LAYER_BG1 | BLEND_ONTO(LAYER_BG2 | LAYER_BACKDROP);
    BLDALPHA = BLEND_WEIGHTS(8, 10);
}

static void update_rotation(void) {
    int time = scene_frame, middle = ONE * islands_art.width / 2;
    Matrix matrix = rotation(20 + time / 2, ONE - wave(time / 2, ONE * 3 / 8));
    BG2_AFFINE.matrix.pa = matrix.pa;
    BG2_AFFINE.matrix.pb = matrix.pb;
    BG2_AFFINE.matrix.pc = matrix.pc;
    BG2_AFFINE.matrix.pd = matrix.pd;
    /* The middle of the map stays at the middle of the screen. */
    BG2_AFFINE.x = middle - matrix.pa * CENTRE_X - matrix.pb * CENTRE_Y;
    BG2_AFFINE.y = middle - matrix.pc * CENTRE_X - matrix.pd * CENTRE_Y;
    BGCNT(2) = (BGCNT(2) & ~BGCNT_WRAP) | (variant ? 0 : BGCNT_WRAP);
    BGVOFS(1) = -time;
    int y = CENTRE_Y + wave(2 * time, 3);
    sprite_draw(plane, CENTRE_X + 64, y, 0, 0);
    sprite_draw(plane_shadow, CENTRE_X + 72, y + 14, 2, SPRITE_BLENDED);
}

const Scene rotation_scene = {
    .name = "rotation",
    .heading = "A ROTATING MAP",
    .captions = {"A: WRAPAROUND ON", "A: WRAPAROUND OFF"},
    .sky = night_sky,
    .display = DISPCNT_MODE1 | DISPCNT_BG1 | DISPCNT_BG2,
    .enter = enter_rotation,
    .update = update_rotation,
};

enum { PLAIN_X = 52, DOUBLE_X = 166 };

static Sprite quilt, box_corner;

static void enter_double_size(void) {
    layer_load(1, &skyline_art, 2);
    BGVOFS(1) = -75;
    quilt = sprite_load(&quilt_art);
    box_corner = sprite_load(&corner_art);
    text_write(3, 3, TEXT_PLAIN, "64 X 64");
    text_write(16, 3, TEXT_PLAIN, "128 X 128");
}

/* Marks the corners of the box that the hardware draws a sprite in. */
static void mark_box(int x, int side) {
    int reach = side / 2 - box_corner.width / 2;
    sprite_draw(box_corner, x - reach, CENTRE_Y - reach, 1, 0);
    sprite_draw(box_corner, x + reach, CENTRE_Y - reach, 1, SPRITE_FLIP_X);
    sprite_draw(box_corner, x - reach, CENTRE_Y + reach, 1, SPRITE_FLIP_Y);
    sprite_draw(box_corner, x + reach, CENTRE_Y + reach, 1, SPRITE_FLIP_X | SPRITE_FLIP_Y);
}

static void update_double_size(void) {
    int time = scene_frame;
    Matrix turned = rotation(24 + time / 2, ONE);
    Matrix magnified = rotation(0, ONE * 3 / 2 + wave(time, ONE * 3 / 8));
    u32 matrix = sprite_matrix(variant ? magnified : turned);
    sprite_draw(quilt, PLAIN_X, CENTRE_Y, 1, matrix);
    sprite_draw(quilt, DOUBLE_X, CENTRE_Y, 1, matrix | SPRITE_DOUBLE_SIZE);
    mark_box(PLAIN_X, quilt.width);
    mark_box(DOUBLE_X, 2 * quilt.width);
}

const Scene double_size_scene = {
    .name = "double size",
    .heading = "DOUBLE SIZE",
    .captions = {"A: TURNED", "A: MAGNIFIED"},
    .sky = night_sky,
    .display = DISPCNT_BG1,
    .enter = enter_double_size,
    .update = update_double_size,
};
