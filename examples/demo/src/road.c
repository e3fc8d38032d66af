/* The two scenes on the road: the title and the game. */
#include "arithmetic.h"
#include "assets.h"
#include "floor.h"
#include "game.h"
#include "save.h"
#include "scene.h"

/* Depths are texels in front of the camera. */
enum {
    PLAYER_DEPTH = 100,
    MEETING_DEPTH = PLAYER_DEPTH + 12,
    NEAREST_DEPTH = 52,
    FARTHEST_DEPTH = 760,
    CAR_ZOOM = ONE * FOCAL_LENGTH / PLAYER_DEPTH,
    PALM_ZOOM = ONE,
    PALM_X = 80,
    PALM_SPACING = 120, /* any closer, and a line has more sprite pixels than time for them */
    PALM_COUNT = 5,
    NEAREST_PALM_DEPTH = 80,
    MAX_HEARTS = 5,
    TITLE_HEAD_START = 6, /* chosen for a clear view at frames 60, 300 and 600 */
    LUCKY_NUMBER_FRAMES = 90,
};

static struct {
    Sprite car, glow, burst, heart, traffic[OBSTACLE_KINDS], gem, palm, half_sun, half_halo;
} road_sprites;

static void load_road(const Art *car) {
    layer_load(1, &skyline_art, 2);
    floor_load();
    road_sprites.car = sprite_load(car);
    road_sprites.glow = sprite_load(&glow_art);
    road_sprites.burst = sprite_load(&burst_art);
    road_sprites.heart = sprite_load(&heart_art);
    road_sprites.traffic[0] = sprite_load(&blue_car_art);
    road_sprites.traffic[1] = sprite_load(&green_car_art);
    road_sprites.traffic[2] = sprite_load(&van_art);
    road_sprites.gem = sprite_load(&gem_art);
    road_sprites.palm = sprite_load(&palm_art);
    road_sprites.half_sun = sprite_load(&half_sun_art);
    road_sprites.half_halo = sprite_load(&half_halo_art);
}

static void draw_palms(void) {
    u32 travel = camera.travel / ONE + PALM_SPACING / 5;
    int depth = NEAREST_PALM_DEPTH + PALM_SPACING - travel % PALM_SPACING;
    bool right = travel / PALM_SPACING % 2;
    for (int i = 0; i < PALM_COUNT; i++, depth += PALM_SPACING, right = !right)
        floor_stand(road_sprites.palm, floor_project(right ? PALM_X : -PALM_X, depth), PALM_ZOOM,
                    right);
}

static void draw_obstacle(const Obstacle *obstacle) {
    int depth = MEETING_DEPTH + obstacle->distance / STEPS_PER_TEXEL;
    if (depth < NEAREST_DEPTH || depth > FARTHEST_DEPTH)
        return;
    if (obstacle->state != OBSTACLE_HIT)
        floor_stand(road_sprites.traffic[obstacle->kind % OBSTACLE_KINDS],
                    floor_project(obstacle->x, depth), CAR_ZOOM, false);
    if (obstacle->state != OBSTACLE_GEM_TAKEN)
        floor_stand(road_sprites.gem, floor_project(obstacle->gem_x, depth), CAR_ZOOM, false);
}

static void draw_burst(int x, int y, int zoom) {
    u32 matrix = sprite_matrix(rotation(4 * scene_frame, zoom));
    sprite_draw(road_sprites.burst, x, y, 1, matrix | (zoom > ONE ? SPRITE_DOUBLE_SIZE : 0));
}

static void draw_player(Projection place) {
    if (player.crash_timer)
        draw_burst(place.x, place.y - 20, ONE / 2 + player.crash_timer * ONE / 16);
    else if (player.sparkle_timer)
        draw_burst(place.x, place.y - 44 + player.sparkle_timer, (player.sparkle_timer + 2) * 16);
    int tilt = 2 * player.steering + wave(32 * player.crash_timer, player.crash_timer / 2);
    sprite_draw(road_sprites.car, place.x, place.y - 16, 1, sprite_matrix(rotation(tilt, ONE)));
}

static void draw_traffic(void) {
    Projection place = floor_project(player.x, PLAYER_DEPTH);
    /* The obstacles are a ring in order of distance, and only the last can be behind us. */
    int next = next_obstacle - obstacles;
    const Obstacle *last = &obstacles[(next + OBSTACLE_COUNT - 1) % OBSTACLE_COUNT];
    bool overtaken = last->distance < (PLAYER_DEPTH - MEETING_DEPTH) * STEPS_PER_TEXEL;
    bool alongside = !overtaken && last->state != OBSTACLE_AHEAD;
    if (overtaken)
        draw_obstacle(last);
    draw_player(place);
    if (alongside)
        draw_obstacle(last);
    for (int i = 0; i < OBSTACLE_COUNT - (overtaken || alongside); i++)
        draw_obstacle(&obstacles[(next + i) % OBSTACLE_COUNT]);
    sprite_draw(road_sprites.glow, place.x, place.y - 2, 2, SPRITE_BLENDED);
}

static void draw_sunset(void) {
    int turn = camera.bend / (3 * ONE), x = SCREEN_WIDTH / 2 - turn;
    BGHOFS(1) = turn;
    sprite_draw(road_sprites.half_sun, x - 32, HORIZON - 31, 3, 0);
    sprite_draw(road_sprites.half_sun, x + 32, HORIZON - 31, 3, SPRITE_FLIP_X);
    sprite_draw(road_sprites.half_halo, x - 32, HORIZON - 31, 3, SPRITE_BLENDED);
    sprite_draw(road_sprites.half_halo, x + 32, HORIZON - 31, 3, SPRITE_BLENDED | SPRITE_FLIP_X);
}

static void draw_road(void) {
    camera.x = player.x / 2;
    /* The floor passes half as fast again as the traffic, which so seems to be moving too. */
    camera.travel = player.distance * (ONE / STEPS_PER_TEXEL * 3 / 2);
    camera.bend = wave(player.distance / 256, 44 * ONE); /* only a look: steering ignores it */
    floor_draw();
    draw_palms();
    draw_traffic();
    draw_sunset();
}

static void enter_title(void) {
    game_reset();
    for (int i = 0; i < TITLE_HEAD_START; i++)
        game_cruise();
    load_road(&red_car_art);
    text_picture(0, &title_art);
    text_centre(TEXT_ROWS - 1, TEXT_PLAIN, "START: DRIVE     L/R: SCENES");
}

static void update_title(void) {
    game_cruise();
    draw_road();
}

static bool game_over_shown;

static void enter_game(void) {
    start_game();
    load_road(lucky_number == LUCKY_WINNER ? &gold_car_art : &red_car_art);
    BGVOFS(0) = 4;
    text_write(1, 1, TEXT_PLAIN, "SCORE");
    text_write(25, 1, TEXT_PLAIN, "BEST");
    text_write(11, 3, TEXT_PLAIN, "LUCKY");
    text_number(17, 3, lucky_number, 2);
    game_over_shown = false;
}

static void update_game(void) {
    game_update(keys_held);
    int hearts = clamp(lives, 0, MAX_HEARTS);
    for (int i = 0; i < hearts; i++)
        sprite_draw(road_sprites.heart, SCREEN_WIDTH / 2 + 5 * (2 * i + 1 - hearts), 8, 0, 0);
    draw_road();
    text_number(1, 2, score, 6);
    text_number(23, 2, best_score, 6);
    if (scene_frame == LUCKY_NUMBER_FRAMES)
        text_clear_row(3, TEXT_PLAIN);
    if (game_over && !game_over_shown) {
        text_picture(5, &game_over_art);
        text_centre(TEXT_ROWS - 1, TEXT_PLAIN, "START: AGAIN     L/R: SCENES");
        game_over_shown = true;
    }
}

enum { ROAD_DISPLAY = DISPCNT_MODE1 | DISPCNT_BG1 | DISPCNT_BG2 | DISPCNT_WIN0 };

const Scene title_scene = {
    .name = "title",
    .sky = sunset_sky,
    .display = ROAD_DISPLAY,
    .enter = enter_title,
    .update = update_title,
};

const Scene game_scene = {
    .name = "game",
    .sky = sunset_sky,
    .display = ROAD_DISPLAY,
    .enter = enter_game,
    .update = update_game,
};
