/* The perspective floor: BG2 with a new scale on every line. */
#pragma once

#include "sprites.h"

/* Line n shows the floor at CAMERA_HEIGHT / (n - HORIZON) texels a pixel. */
enum { HORIZON = 76, CAMERA_HEIGHT = 44, FOCAL_LENGTH = 160 };

typedef struct {
    int x;      /* texels right of the road's middle */
    u32 travel; /* along the road, in 1/256 texel */
    int bend;   /* how far right the road meets the horizon, in 1/256 pixel */
} Camera;

/* A place on the floor as the screen shows it. */
typedef struct {
    int x, y;
    int zoom; /* pixels a texel, in 1/256 */
} Projection;

extern Camera camera;

void floor_load(void);
void floor_draw(void);
/* Both arguments are texels: from the road's middle, and in front of the camera. */
Projection floor_project(int x, int depth);
/* Stands a sprite of three sizes on the floor. At `full_zoom` it is as large as its picture. */
void floor_stand(Sprite sprite, Projection place, int full_zoom, bool mirrored);
