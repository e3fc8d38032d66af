// Variables of every kind of type, and functions to call, step through and unwind.
// clang-format off
#include "guest.h"

typedef struct {
    int x, y;
} Point;

typedef enum { TITLE, PLAYING = 5, LOST = -1 } Scene;

typedef struct Enemy {
    Point pos;
    s16 hp;
    unsigned alive : 1, kind : 3;
    int lean : 6;
    float speed;
    union {
        u32 color;
        u8 channels[4];
    };
    struct Enemy *next;
    char name[8];
} Enemy;

Enemy enemies[4] = {[3] = {{7, -9}, 50, 1, 5, -3, 1.5f, {0x04030201}, enemies, "bat"}};
Enemy *boss = &enemies[3], *nobody;
Scene scene = PLAYING;
int lives = 2;
double gravity = 9.75;
long long big = -(1ll << 40);
bool paused;
s16 grid[2][3] = {{1, 2, 3}, {4, 5, -6}};
const char *greeting = "hello";
volatile int sink;

#define FUNCTION __attribute__((noinline))

FUNCTION float scale(float value, int times) {
    return value * (float)times;
}

FUNCTION double mean(int count, double sum) {
    return sum / count;
}

FUNCTION Point moved(Point from, int by, Point bias) {
    return (Point){from.x + by + bias.x, from.y + by + bias.y};
}

FUNCTION int shout(char *text) {
    int length = 0;
    for (; text[length]; length++)
        text[length] &= ~0x20;
    return length;
}

FUNCTION void leaf(int value) {
    sink = value; // in leaf
}

static inline __attribute__((always_inline)) void merged(int doubled) {
    leaf(doubled + 1); // in merged
    sink = doubled;
}

FUNCTION int outer(int count, Enemy *enemy) {
    Point corner = {count, 4};
    __asm__ volatile("" ::"r"(&corner) : "memory");
    merged(2 * count); // in outer
    sink = enemy->hp;  // after merged
    return corner.y;
}

FUNCTION int factorial(int n) {
    int rest = n > 1 ? factorial(n - 1) : 1; // recursion
    sink = rest;                             // after recursion
    return n * rest;
}

FUNCTION void on_vblank(u32 flags) {
    sink = (int)flags; // in handler
}

FUNCTION void tick(void) {
    static int calls;
    sink = ++calls;
    lives--;
    enemies[3].hp -= 20;
    enemies[3].kind++;
    enemies[3].lean--;
    enemies[3].speed *= 2;
    scene = lives < 0 ? LOST : scene;
}

FUNCTION void say(void) {
    AT16(0x09FE2FFE) = 0x20;
    AT16(0x09FE20FA) = 0xFD;
    for (const char *text = "one\ntwo"; *text; text++) {
        u16 put = AT16(0x09FE20FE), pair = AT16(0x09FD0000 + (put & ~1));
        AT16(0x09FD0000 + (put & ~1)) = (u16)(put & 1 ? (pair & 0xFF) | *text << 8 : *text);
        AT16(0x09FE20FE) = put + 1;
    }
    while (AT16(0x09FE20FC) != AT16(0x09FE20FE))
        ((void (*)(void))0x09FE209D)();
}

FUNCTION void odd_accesses(void) {
    __asm__ volatile("mov r11, r11"); // breakpoint
    AT8(VRAM + 1) = 0x5A;
    __asm__ volatile("ldr r0, [%0]" ::"l"((u32)&enemies[3].color + 1) : "r0");
    AT16(0x10000002) = 0xBEEF;
    start_dma(3, grid, (void *)PALETTE, 2, 0);
}

int main(void) {
    DISPSTAT = 0x08;
    enable_irqs(IRQ_VBLANK, on_vblank);
    for (;;) {
        __asm__ volatile("swi 5" ::: "r0", "r1", "r2", "r3", "memory"); // wait
        sink = outer(lives + 10, boss);                                 // call outer
        sink = factorial(sink);                                         // call factorial
        tick();
    }
}
