// Coins: steer the white square onto the yellow one. Three coins win.

typedef unsigned short u16;
typedef unsigned int u32;

#define DISPCNT (*(volatile u16 *)0x04000000)
#define VCOUNT (*(volatile u16 *)0x04000006)
#define KEYINPUT (*(volatile u16 *)0x04000130)
#define SCREEN ((volatile u16 *)0x06000000)
// mGBA's debug port, which gbaemu shows as gba.log.
#define LOG_TEXT ((volatile char *)0x04FFF600)
#define LOG_FLAGS (*(volatile u16 *)0x04FFF700)
#define LOG_ENABLE (*(volatile u16 *)0x04FFF780)

enum { MODE_3 = 3, SHOW_BG2 = 0x400, LOG_ON = 0xC0DE, LOG_SEND_INFO = 0x103 };
enum { RIGHT = 0x10, LEFT = 0x20, UP = 0x40, DOWN = 0x80 };
enum { BLACK = 0, WHITE = 0x7FFF, YELLOW = 0x03FF, GREEN = 0x03E0 };
enum { WIDTH = 240, HEIGHT = 160, SIZE = 8, SPEED = 2, COINS = 3 };

typedef struct {
    short x, y;
} Point;

static const Point coins[COINS] = {{180, 76}, {180, 20}, {40, 20}};

Point player = {116, 76};
int score;
u32 ticks;

static void log_line(const char *text) {
    LOG_ENABLE = LOG_ON;
    int n = 0;
    do {
        LOG_TEXT[n] = text[n];
    } while (text[n++]);
    LOG_FLAGS = LOG_SEND_INFO;
}

static void draw_square(Point at, u16 color) {
    for (int y = at.y; y < at.y + SIZE; y++)
        for (int x = at.x; x < at.x + SIZE; x++)
            SCREEN[y * WIDTH + x] = color;
}

static void wait_for_vblank(void) {
    while (VCOUNT == HEIGHT) {
    }
    while (VCOUNT != HEIGHT) {
    }
}

int clamp(int value, int lowest, int highest) {
    return value < lowest ? lowest : value > highest ? highest : value;
}

void move_player(u32 keys) {
    int dx = !!(keys & RIGHT) - !!(keys & LEFT), dy = !!(keys & DOWN) - !!(keys & UP);
    player.x = clamp(player.x + dx * SPEED, 0, WIDTH - SIZE);
    player.y = clamp(player.y + dy * SPEED, SIZE, HEIGHT - SIZE);
}

void collect_coin(void) {
    draw_square(coins[score], BLACK);
    draw_square((Point){score * (SIZE + 2), 0}, GREEN);
    score++;
    log_line(score == COINS ? "you win" : "coin");
}

static int touches(Point a, Point b) {
    return a.x < b.x + SIZE && b.x < a.x + SIZE && a.y < b.y + SIZE && b.y < a.y + SIZE;
}

int main(void) {
    DISPCNT = MODE_3 | SHOW_BG2;
    for (;;) {
        wait_for_vblank();
        draw_square(player, BLACK);
        move_player(~KEYINPUT);
        if (score < COINS && touches(player, coins[score]))
            collect_coin();
        if (score < COINS)
            draw_square(coins[score], YELLOW);
        draw_square(player, WHITE);
        draw_square((Point){WIDTH - SIZE, 0}, ticks++ & 16 ? GREEN : BLACK); // a blinking lamp
    }
}
