/* Rally: a bat-and-ball game for two linked consoles.
 *
 * Both run the whole game, in lockstep. Once a frame the parent starts a transfer that carries each
 * player's keys, and the game moves on only when both have arrived. */
#include <stdbool.h>
#include <stdint.h>

#define REGISTER(offset) (*(volatile uint16_t *)(0x04000000 + (offset)))
#define DISPCNT REGISTER(0x000)
#define DISPSTAT REGISTER(0x004)
#define SIOMULTI(player) REGISTER(0x120 + 2 * (player))
#define SIOCNT REGISTER(0x128)
#define SIOMLT_SEND REGISTER(0x12A)
#define KEYINPUT REGISTER(0x130)
#define RCNT REGISTER(0x134)
#define IE REGISTER(0x200)
#define IF REGISTER(0x202)
#define PALETTE ((volatile uint16_t *)0x05000000)
#define SPRITE_TILES ((volatile uint32_t *)0x06010000)
#define OAM ((volatile uint16_t *)0x07000000)

enum {
    SPRITES_IN_A_ROW = 0x1040, /* DISPCNT */
    VBLANK_IRQ_ON = 0x0008,
    SIO_MULTIPLAYER = 0x6003, /* at 115,200 bits a second, with an interrupt */
    SIO_CHILD = 0x0004,
    SIO_READY = 0x0008,
    SIO_ERROR = 0x0040,
    SIO_START = 0x0080,
    IRQ_VBLANK = 0x0001,
    IRQ_SERIAL = 0x0080,
    KEY_START = 0x0008,
    KEY_UP = 0x0040,
    KEY_DOWN = 0x0080,
    SPRITE_HIDDEN = 0x0200,

    WIDTH = 240,
    HEIGHT = 160,
    BALL = 8, /* its size, and a bat's width */
    BAT_HEIGHT = 32,
    BAT_MARGIN = 8,
    SPEED = 2,
    POINTS_TO_WIN = 3,
    PATIENCE = 10, /* frames without a move, until the court turns red */
};

enum { WHITE, GREEN, ORANGE }; /* the sprites' palettes */

/* The same on both consoles. */
int16_t bats[2], ball_x, ball_y, ball_dx, ball_dy;
uint8_t scores[2];
uint16_t tick;

/* As this console's player sees it. */
uint8_t me, my_score, their_score, frames_waited;

static void serve(int direction) {
    ball_x = (WIDTH - BALL) / 2;
    ball_y = (HEIGHT - BALL) / 2;
    ball_dx = direction * SPEED;
    ball_dy = tick & 1 ? -1 : 1;
}

static int bat_x(int player) {
    return player ? WIDTH - BAT_MARGIN - BALL : BAT_MARGIN;
}

static void move_bat(int player, unsigned keys) {
    int y = bats[player] + (keys & KEY_DOWN ? SPEED : 0) - (keys & KEY_UP ? SPEED : 0);
    if (y >= 0 && y <= HEIGHT - BAT_HEIGHT)
        bats[player] = y;
}

static void move_ball(void) {
    ball_x += ball_dx;
    ball_y += ball_dy;
    if (ball_y <= 0 || ball_y >= HEIGHT - BALL)
        ball_dy = -ball_dy;
    int player = ball_dx > 0; /* whom it flies to */
    bool at_bat = ball_x == bat_x(player) + (player ? -BALL : BALL);
    if (at_bat && ball_y + BALL > bats[player] && ball_y < bats[player] + BAT_HEIGHT) {
        ball_dx = -ball_dx;
    } else if (ball_x <= 0 || ball_x >= WIDTH - BALL) {
        scores[!player]++;
        serve(player ? 1 : -1);
    }
}

/* The keys, and above them the tick that they are for. It is never 0xFFFF, which means "nobody". */
static unsigned message(unsigned keys) {
    return (keys & (KEY_START | KEY_UP | KEY_DOWN)) | (tick & 0xFF) << 8;
}

static void on_transfer(void) {
    unsigned first = SIOMULTI(0), second = SIOMULTI(1);
    if (!(SIOCNT & SIO_ERROR) && first == message(first) && second == message(second)) {
        me = SIOCNT >> 4 & 1;
        frames_waited = 0;
        tick++;
        move_bat(0, first);
        move_bat(1, second);
        if (scores[0] < POINTS_TO_WIN && scores[1] < POINTS_TO_WIN)
            move_ball();
        else if ((first | second) & KEY_START)
            scores[0] = scores[1] = 0;
        my_score = scores[me];
        their_score = scores[!me];
    }
    SIOMLT_SEND = message(~KEYINPUT);
}

static void place(int sprite, int x, int y, int palette, bool is_bat) {
    OAM[4 * sprite] = y | (is_bat ? 0x8000 : 0); /* a bat is 8x32, and all else 8x8 */
    OAM[4 * sprite + 1] = x | (is_bat ? 0x4000 : 0);
    OAM[4 * sprite + 2] = palette << 12;
}

static void draw(void) {
    PALETTE[0] = frames_waited < PATIENCE ? 0x2C63 : 0x0C6E;
    place(0, ball_x, ball_y, WHITE, false);
    for (int player = 0; player < 2; player++) {
        int palette = player == me ? GREEN : ORANGE;
        place(1 + player, bat_x(player), bats[player], palette, true);
        for (int point = 0; point < POINTS_TO_WIN; point++)
            place(3 + POINTS_TO_WIN * player + point, 60 + 88 * player + 12 * point,
                  point < scores[player] ? 4 : HEIGHT, palette, false);
    }
}

static void set_up_sprites(void) {
    static const uint16_t colors[] = {[WHITE] = 0x7FFF, [GREEN] = 0x2F8A, [ORANGE] = 0x125F};
    for (int palette = WHITE; palette <= ORANGE; palette++)
        PALETTE[256 + 16 * palette + 1] = colors[palette];
    for (int row = 0; row < BAT_HEIGHT; row++)
        SPRITE_TILES[row] = 0x11111111;
    for (int sprite = 0; sprite < 128; sprite++)
        OAM[4 * sprite] = SPRITE_HIDDEN;
}

int main(void) {
    set_up_sprites();
    bats[0] = bats[1] = (HEIGHT - BAT_HEIGHT) / 2;
    frames_waited = PATIENCE;
    serve(1);
    RCNT = 0;
    SIOCNT = SIO_MULTIPLAYER;
    SIOMLT_SEND = message(0);
    DISPSTAT = VBLANK_IRQ_ON;
    IE = IRQ_VBLANK | IRQ_SERIAL; /* they only end the halt: IME stays off */

    for (;;) {
        __asm__ volatile("swi 2" ::: "r0", "r1", "r2", "r3", "memory");
        unsigned flags = IF;
        IF = flags;
        if (flags & IRQ_SERIAL)
            on_transfer();
        if (flags & IRQ_VBLANK) {
            frames_waited += frames_waited < PATIENCE;
            draw();
            DISPCNT = SPRITES_IN_A_ROW;
            if ((SIOCNT & (SIO_CHILD | SIO_READY)) == SIO_READY)
                SIOCNT |= SIO_START;
        }
    }
}
