#include "game.h"

#include "arithmetic.h"
#include "debug.h"
#include "save.h"
#include "sound.h"

enum {
    LANES = 3,
    LANE_WIDTH = 32,
    ROAD_EDGE = 36,
    STEERING_RATE = 2,
    CRASH_REACH = 22, /* more than half a lane: there is no safe line between two */
    GEM_REACH = 14,
    START_LIVES = 3,
    START_SPEED = 64,
    TOP_SPEED = 112,
    BOOST = 32,
    STEPS_PER_POINT = 256,
    OBSTACLE_SPACING = 144 * STEPS_PER_TEXEL,
    OUT_OF_SIGHT = -60 * STEPS_PER_TEXEL,
};

Player player;
Obstacle obstacles[OBSTACLE_COUNT];
Obstacle *next_obstacle;
u32 score;
u16 speed;
u8 lives, lucky_number;
bool game_over;

SCRIPTABLE u32 add_score(u32 points) {
    return score += points;
}

SCRIPTABLE int gem_points(int combo) {
    return 20 + 5 * clamp(combo, 0, 6);
}

SCRIPTABLE void end_game(void) {
    game_over = true;
    debug_print_number(LOG_INFO, "game over: score ", score);
    if (score > best_score) {
        best_score = score;
        save_best_score();
        debug_print_number(LOG_INFO, "saved: best score ", best_score);
    }
}

SCRIPTABLE void lose_life(void) {
    if (game_over)
        return;
    if (lives > 0)
        lives--;
    speed = START_SPEED;
    player.crash_timer = CRASH_FRAMES;
    sound_crash();
    debug_print_number(LOG_WARNING, "crash: lives ", lives);
    if (lives == 0)
        end_game();
}

SCRIPTABLE void collect_gem(void) {
    add_score(gem_points(player.combo));
    player.gems++;
    player.combo++;
    sound_chime();
}

SCRIPTABLE void spawn_obstacle(Obstacle *obstacle, int distance) {
    int lane = random_next() % LANES;
    int gem_lane = (lane + 1 + random_next() % (LANES - 1)) % LANES;
    obstacle->x = (lane - 1) * LANE_WIDTH;
    obstacle->gem_x = (gem_lane - 1) * LANE_WIDTH;
    obstacle->distance = distance;
    obstacle->kind = random_next() % OBSTACLE_KINDS;
    obstacle->state = OBSTACLE_AHEAD;
}

void game_reset(void) {
    player = (Player){0};
    score = 0;
    lives = START_LIVES;
    speed = START_SPEED;
    game_over = false;
    for (int i = 0; i < OBSTACLE_COUNT; i++)
        spawn_obstacle(&obstacles[i], (i + 2) * OBSTACLE_SPACING);
    next_obstacle = obstacles;
}

SCRIPTABLE void start_game(void) {
    lucky_number = random_next() % 100;
    game_reset();
    debug_print_number(LOG_INFO, "start: lucky number ", lucky_number);
}

static bool within(int x, int reach) {
    return player.x - x < reach && x - player.x < reach;
}

/* Moves everything on. Returns the obstacle that the player has just met, if any. */
static Obstacle *drive(int steering, int steps) {
    player.steering = steering;
    player.x = clamp(player.x + steering * STEERING_RATE, -ROAD_EDGE, ROAD_EDGE);
    player.distance += steps;
    if (player.crash_timer)
        player.crash_timer--;
    if (player.sparkle_timer)
        player.sparkle_timer--;
    for (Obstacle *each = obstacles; each < obstacles + OBSTACLE_COUNT; each++) {
        each->distance -= steps;
        if (each->distance < OUT_OF_SIGHT && each->state != OBSTACLE_AHEAD)
            spawn_obstacle(each, each->distance + OBSTACLE_COUNT * OBSTACLE_SPACING);
    }
    Obstacle *met = next_obstacle;
    if (met->distance > 0)
        return 0;
    next_obstacle = met + 1 < obstacles + OBSTACLE_COUNT ? met + 1 : obstacles;
    met->state = OBSTACLE_PASSED;
    if (within(met->x, CRASH_REACH)) {
        met->state = OBSTACLE_HIT;
    } else if (within(met->gem_x, GEM_REACH)) {
        met->state = OBSTACLE_GEM_TAKEN;
        player.sparkle_timer = SPARKLE_FRAMES;
    }
    return met;
}

SCRIPTABLE void game_update(u16 keys) {
    if (game_over) {
        speed = clamp(speed - 4, 0, TOP_SPEED); /* at rest before the next car */
        drive(0, speed);
        return;
    }
    int steps = speed + (keys & KEY_A ? BOOST : 0);
    int points = (player.distance % STEPS_PER_POINT + steps) / STEPS_PER_POINT;
    if (points)
        add_score(points);
    Obstacle *met = drive(!!(keys & KEY_RIGHT) - !!(keys & KEY_LEFT), steps);
    if (!met)
        return;
    if (speed < TOP_SPEED)
        speed++;
    if (met->state == OBSTACLE_GEM_TAKEN)
        collect_gem();
    else
        player.combo = 0;
    if (met->state == OBSTACLE_HIT)
        lose_life();
}

void game_cruise(void) {
    drive(clamp(next_obstacle->gem_x - player.x, -1, 1), speed);
}
