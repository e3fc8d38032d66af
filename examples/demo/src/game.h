/* The rules of the road game; road.c draws it.
 *
 * Across the road, positions are texels from the middle, and the lanes are at -32, 0 and 32.
 * Along it they are steps, 16 to a texel. */
#pragma once

#include "hardware.h"

enum { STEPS_PER_TEXEL = 16, OBSTACLE_COUNT = 5, OBSTACLE_KINDS = 3, LUCKY_WINNER = 77 };
enum { CRASH_FRAMES = 24, SPARKLE_FRAMES = 12 };

typedef struct {
    s16 x;
    s16 steering;    /* -1 left, 0, or 1 right */
    u16 gems;        /* collected in this game */
    u16 combo;       /* collected in a row */
    u32 distance;    /* driven in this game */
    u16 crash_timer; /* frames left of each effect */
    u16 sparkle_timer;
} Player;

enum { OBSTACLE_AHEAD, OBSTACLE_PASSED, OBSTACLE_GEM_TAKEN, OBSTACLE_HIT };

/* A car in one lane, with a gem beside it in another. */
typedef struct {
    s16 x, gem_x;
    s16 distance; /* until the player meets it */
    u8 kind;      /* which car it looks like */
    u8 state;
} Obstacle;

extern Player player;
extern Obstacle obstacles[OBSTACLE_COUNT];
extern Obstacle *next_obstacle; /* the nearest that is still ahead */
extern u32 score;
extern u16 speed; /* in steps a frame */
extern u8 lives, lucky_number;
extern bool game_over;

/* Puts everything at the starting line. */
void game_reset(void);
void start_game(void);
/* One frame of play. */
void game_update(u16 keys);
/* One frame behind the title: the car drives itself, and nothing counts. */
void game_cruise(void);
