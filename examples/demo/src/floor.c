#include "floor.h"

#include "arithmetic.h"
#include "assets.h"

enum { FLOOR_LINES = SCREEN_HEIGHT - HORIZON, MAP_SIDE = 1024, SMALLER_SIZES = 2 };

Camera camera;

/* What HBlank DMA copies to BG2's registers. The last HBlank reads one entry too many. */
AffineLayer floor_lines[SCREEN_HEIGHT + 1];

/* How much of the camera's bend applies at each line below the horizon, in 1/4096. */
static u16 bend_share[FLOOR_LINES];

void floor_load(void) {
    layer_load_affine(&floor_art, 3);
    for (int below = 1; below < FLOOR_LINES; below++) {
        int far = FLOOR_LINES - below;
        floor_lines[HORIZON + below].matrix.pa = (ONE * CAMERA_HEIGHT + below / 2) / below;
        bend_share[below] = far * far * far / (FLOOR_LINES * FLOOR_LINES * FLOOR_LINES / 4096);
    }
    /* Window 0 keeps the floor out of the sky. */
    WINH(0) = WINDOW_SPAN(0, SCREEN_WIDTH);
    WINV(0) = WINDOW_SPAN(0, HORIZON + 1);
    WININ = LAYER_ALL & ~LAYER_BG2;
    WINOUT = LAYER_ALL;
    /* The backdrop is the haze: it is added to the floor, as are the blended sprites. */
    BLDCNT = BLEND_ALPHA | LAYER_BG2 | BLEND_ONTO(LAYER_BG1 | LAYER_BG2 | LAYER_BACKDROP);
}

/* Where the line straight ahead of the camera crosses a screen line, in 1/256 pixel. */
static int ahead_x(int below) {
    return ONE * SCREEN_WIDTH / 2 + (camera.bend * bend_share[below] >> 12);
}

void floor_draw(void) {
    int middle = ONE * (MAP_SIDE / 2 + camera.x);
    for (int below = 1; below < FLOOR_LINES; below++) {
        AffineLayer *line = &floor_lines[HORIZON + below];
        int scale = line->matrix.pa;
        line->x = middle - (ahead_x(below) * scale >> 8);
        line->y = -(camera.travel + FOCAL_LENGTH * scale) % (ONE * MAP_SIDE);
    }
    hblank_stream(STREAM_FLOOR, &BG2_AFFINE, floor_lines, sizeof *floor_lines);
    hblank_stream(STREAM_HAZE, &BLDALPHA, haze_weights, sizeof *haze_weights);
}

Projection floor_project(int x, int depth) {
    int zoom = ONE * FOCAL_LENGTH / depth, below = CAMERA_HEIGHT * zoom / ONE;
    int ahead = ahead_x(below < FLOOR_LINES ? below : FLOOR_LINES - 1);
    return (Projection){(ahead + (x - camera.x) * zoom) >> 8, HORIZON + below, zoom};
}

void floor_stand(Sprite sprite, Projection place, int full_zoom, bool mirrored) {
    int step = ONE * full_zoom / place.zoom;
    int y = place.y - sprite.height * ONE / 2 / step;
    /* A line has time for only so many sprite pixels, so far things use smaller pictures. */
    for (int i = 0; i < SMALLER_SIZES && step >= 2 * ONE; i++) {
        sprite = sprite_halved(sprite);
        step /= 2;
    }
    u32 matrix = sprite_matrix((Matrix){mirrored ? -step : step, 0, 0, step});
    sprite_draw(sprite, place.x, y, 1, matrix | (step < ONE ? SPRITE_DOUBLE_SIZE : 0));
}
