/* The main loop: once a frame, read the keys, choose the scene and update it. */
#include "arithmetic.h"
#include "debug.h"
#include "game.h"
#include "save.h"
#include "scene.h"
#include "sound.h"
#include "sprites.h"

static const Scene *const scenes[SCENE_COUNT] = {
    [SCENE_TITLE] = &title_scene,
    [SCENE_GAME] = &game_scene,
    [SCENE_LAYERS] = &layers_scene,
    [SCENE_MAPPING] = &mapping_scene,
    [SCENE_WINDOWS] = &windows_scene,
    [SCENE_BLENDING] = &blending_scene,
    [SCENE_MOSAIC] = &mosaic_scene,
    [SCENE_ROTATION] = &rotation_scene,
    [SCENE_SHARED_MATRIX] = &shared_matrix_scene,
    [SCENE_DOUBLE_SIZE] = &double_size_scene,
};

u8 scene; /* a script may write it, to switch scenes */
u8 variant;
u32 frame_counter, scene_frame;
u16 keys_held, keys_pressed;

static u8 loaded_scene;

SCRIPTABLE void read_keys(void) {
    u16 keys = ~KEYINPUT & KEY_ALL;
    keys_pressed = keys & ~keys_held;
    keys_held = keys;
}

SCRIPTABLE void enter_scene(int number) {
    const Scene *next = scenes[number];
    scene = loaded_scene = number;
    variant = 0;
    scene_frame = 0;
    debug_print(LOG_INFO, "scene: ", next->name);
    video_reset();
    sprites_reset();
    if (next->heading) {
        text_clear_row(0, TEXT_BAND);
        text_centre(0, TEXT_BAND, next->heading);
    }
    next->enter();
}

/* L and R go round every scene but the game. */
static int neighbour(int step) {
    int next = (scene + SCENE_COUNT + step) % SCENE_COUNT;
    return next == SCENE_GAME ? next + step : next;
}

/* Returns the scene to enter, or -1 to stay. */
static int requested_scene(void) {
    if (scene != loaded_scene)
        return scene < SCENE_COUNT ? scene : SCENE_TITLE;
    if (scene == SCENE_GAME && !game_over)
        return -1; /* a bot that tries every button stays in the game */
    if (keys_pressed & KEY_START)
        return SCENE_GAME;
    if (keys_pressed & KEY_SELECT)
        return SCENE_TITLE;
    if (keys_pressed & (KEY_L | KEY_R))
        return neighbour(keys_pressed & KEY_R ? 1 : -1);
    return -1;
}

static void update_variant(const Scene *current) {
    if (keys_pressed & KEY_A)
        variant++;
    if (variant >= MAX_VARIANTS || !current->captions[variant])
        variant = 0;
    text_clear_row(TEXT_ROWS - 1, TEXT_BAND);
    text_centre(TEXT_ROWS - 1, TEXT_BAND, current->captions[variant]);
}

SCRIPTABLE void update_scene(void) {
    const Scene *current = scenes[loaded_scene];
    if (scene_frame == 0)
        DISPCNT = current->display | DISPCNT_BG0 | DISPCNT_OBJ | DISPCNT_OBJ_1D;
    if (current->sky)
        hblank_stream(STREAM_SKY, BG_PALETTE, current->sky, sizeof *current->sky);
    if (current->heading)
        update_variant(current);
    current->update();
    sprites_finish();
    scene_frame++;
}

int main(void) {
    WAITCNT = WAITCNT_USUAL;
    load_best_score();
    debug_print_number(LOG_INFO, "boot: best score ", best_score);
    sound_start();
    enter_scene(SCENE_TITLE);
    DISPSTAT = DISPSTAT_VBLANK_IRQ;
    IE = IRQ_VBLANK;
    IME = 1;
    for (;;) {
        VBlankIntrWait();
        frame_counter++;
        sound_update();
        read_keys();
        random_next(); /* so that what is drawn later depends on when */
        int next = requested_scene();
        if (next >= 0)
            enter_scene(next);
        else
            update_scene();
    }
}
