/* The scenes on the reef: blending and mosaic. */
#include "arithmetic.h"
#include "assets.h"
#include "scene.h"
#include "sprites.h"

enum { REEF_DISPLAY = DISPCNT_BG1 | DISPCNT_BG2 | DISPCNT_BG3, FISH_COUNT = 6, BUBBLE_COUNT = 7 };

static struct {
    Sprite fish[2], jellyfish, bubble;
} reef_sprites;

static void enter_reef(void) {
    layer_load(1, &light_shafts_art, 1);
    layer_load(2, &corals_art, 2);
    layer_load(3, &far_rocks_art, 3);
    reef_sprites.fish[0] = sprite_load(&orange_fish_art);
    reef_sprites.fish[1] = sprite_load(&yellow_fish_art);
    reef_sprites.jellyfish = sprite_load(&jellyfish_art);
    reef_sprites.bubble = sprite_load(&bubble_art);
    BLDCNT = BLEND_ALPHA | LAYER_BG1 | BLEND_ONTO(LAYER_ALL & ~LAYER_BG1);
    BLDALPHA = BLEND_WEIGHTS(11, 15);
}

static void update_reef(u32 orange_fish_flags) {
    int time = scene_frame;
    BGHOFS(1) = wave(time / 2, 16);
    BGHOFS(2) = time / 4;
    BGHOFS(3) = time / 8;
    /* Only the top two layers mix, so the jellyfish keep below the light. */
    for (int i = 0; i < 3; i++)
        sprite_draw(reef_sprites.jellyfish, 44 + 78 * i, 110 + wave(time + 150 * i, 8), 2,
                    SPRITE_BLENDED);
    for (int i = 0; i < BUBBLE_COUNT; i++)
        sprite_draw(reef_sprites.bubble, 16 + 35 * i + wave(3 * time + 50 * i, 3),
                    156 - (time / 2 + 59 * i) % 160, 2, 0);
    for (int i = 0; i < FISH_COUNT; i++) {
        int swum = (time * (4 + i % 3) / 8 + 40 + 103 * i) % (SCREEN_WIDTH + 32) - 16;
        int y = 22 + 13 * i + wave(2 * time + 40 * i, 3);
        if (i % 2)
            sprite_draw(reef_sprites.fish[1], SCREEN_WIDTH - swum, y, 2, SPRITE_FLIP_X);
        else
            sprite_draw(reef_sprites.fish[0], swum, y, 2, orange_fish_flags);
    }
}

static void update_blending(void) {
    /* A layer cannot be both mixed and faded, so the fades do without the light. */
    static const u16 effects[] = {
        BLEND_ALPHA | LAYER_BG1,
        BLEND_BRIGHTEN | (LAYER_ALL & ~LAYER_BG0),
        BLEND_DARKEN | (LAYER_ALL & ~LAYER_BG0),
    };
    DISPCNT = (DISPCNT & ~DISPCNT_BG1) | (variant ? 0 : DISPCNT_BG1);
    BLDCNT = effects[variant] | BLEND_ONTO(LAYER_ALL & ~LAYER_BG1);
    BLDY = 7 + wave(2 * scene_frame, 3);
    update_reef(0);
}

const Scene blending_scene = {
    .name = "blending",
    .heading = "BLENDING",
    .captions = {"A: ALPHA", "A: BRIGHTEN", "A: DARKEN"},
    .sky = deep_water,
    .display = REEF_DISPLAY,
    .enter = enter_reef,
    .update = update_blending,
};

static void update_mosaic(void) {
    for (int bg = 1; bg < 4; bg++)
        BGCNT(bg) = (BGCNT(bg) & ~BGCNT_MOSAIC) | (variant ? 0 : BGCNT_MOSAIC);
    MOSAIC = MOSAIC_ALL(5 + wave(scene_frame - 40, 3));
    update_reef(SPRITE_MOSAIC);
}

const Scene mosaic_scene = {
    .name = "mosaic",
    .heading = "MOSAIC",
    .captions = {"A: LAYERS AND ORANGE FISH", "A: ORANGE FISH ONLY"},
    .sky = deep_water,
    .display = REEF_DISPLAY,
    .enter = enter_reef,
    .update = update_mosaic,
};
