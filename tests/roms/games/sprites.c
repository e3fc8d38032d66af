// Scenes that depend on how the hardware really draws sprites.
#include "guest.h"

enum { RED = 0x001F, GREEN = 0x03E0, BLUE = 0x7C00 };
enum { HIDDEN = 0x0200, SIZE_64 = 0xC000, SOLID_TILE = 0, CLEAR_TILE = 64, GREEN_BANK = 0x1000 };
#define PRIORITY(n) ((n) << 10)

static void put_sprite(int entry, int x, int y, int attribute2) {
    AT32(OAM + 8 * entry) = (SIZE_64 | x) << 16 | y;
    AT16(OAM + 8 * entry + 4) = attribute2;
}

// A blue background at priority 1, and red and green squares to place.
static void load_scene(void) {
    for (int entry = 0; entry < 128; entry++)
        AT16(OAM + 8 * entry) = HIDDEN;
    for (int i = 0; i < 64 * 32; i += 4)
        AT32(OBJ_VRAM + i) = AT32(VRAM + i) = 0x11111111;
    AT16(PALETTE + 2) = BLUE;
    AT16(OBJ_PALETTE + 2) = RED;
    AT16(OBJ_PALETTE + 32 + 2) = GREEN;
    BGCNT(0) = 31 << 8 | 1;
}

static void show(u32 dispcnt) {
    DISPCNT = SHOW_BG0 | SHOW_OBJ | OBJ_1D | dispcnt;
    wait_for_line(0);
    wait_for_line(0);
}

// A red square behind the background, half covered by a transparent sprite in front of it.
void lend_priority(void) {
    load_scene();
    put_sprite(0, 0, 8, SOLID_TILE | PRIORITY(2));
    put_sprite(1, 32, 8, CLEAR_TILE | PRIORITY(0));
    show(0);
}

// So many red squares on the same lines, then a green one beside them.
void crowd_a_line(int count, u32 dispcnt) {
    load_scene();
    for (int entry = 0; entry < count; entry++)
        put_sprite(entry, 0, 8, SOLID_TILE);
    put_sprite(count, 100, 8, SOLID_TILE | GREEN_BANK);
    show(dispcnt);
}
