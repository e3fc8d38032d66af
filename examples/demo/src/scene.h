/* What a scene is, and what the main loop tells it. */
#pragma once

#include "hardware.h"

enum {
    SCENE_TITLE,
    SCENE_GAME,
    SCENE_LAYERS,
    SCENE_MAPPING,
    SCENE_WINDOWS,
    SCENE_BLENDING,
    SCENE_MOSAIC,
    SCENE_ROTATION,
    SCENE_SHARED_MATRIX,
    SCENE_DOUBLE_SIZE,
    SCENE_COUNT,
};

enum { MAX_VARIANTS = 3 };

typedef struct {
    const char *name;                   /* for the log */
    const char *heading;                /* the top line; the title and the game have none */
    const char *captions[MAX_VARIANTS]; /* the bottom line of each variant */
    const u16 *sky;                     /* the backdrop's colour on each line */
    u16 display;                        /* DISPCNT, besides the text and the sprites */
    void (*enter)(void);                /* runs with the screen off */
    void (*update)(void);               /* runs in every VBlank after that */
} Scene;

extern const Scene title_scene, game_scene, layers_scene, mapping_scene, windows_scene,
    blending_scene, mosaic_scene, rotation_scene, shared_matrix_scene, double_size_scene;

extern u8 variant;      /* which of the scene's captions applies; A steps it */
extern u32 scene_frame; /* updates since the scene was entered */
extern u16 keys_held;
