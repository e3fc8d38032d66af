// The master's part of GBATEK's "Multiboot Transfer Protocol". The test puts the program into
// `program`, from its header on.
#include "guest.h"

enum { HEADER_SIZE = 0xC0, MODE_MULTIPLAYER = 1, LOGO_COLOR = 0xD1 };

EWRAM_BUFFER u16 program[0x2000];

static struct {
    u8 reserved[0x14], handshake, more_reserved[4], client_data[3], palette, unused, clients;
    const u16 *start, *end;
    u8 rest[0x24];
} parameters;

static u32 mode;

static void send(u32 word) {
    for (volatile int i = 0; i < 30; i++)
        continue;
    SIODATA32 = word;
    SIODATA8 = word;
    SIOCNT |= SIO_START;
    while (SIOCNT & SIO_START)
        continue;
}

static u32 reply(int client) {
    return mode == MODE_MULTIPLAYER || client == 1 ? SIOMULTI(client) : 0xFFFF;
}

// The clients whose reply was `upper` and their own bit.
static u32 answered(u32 upper) {
    u32 clients = 0;
    for (int i = 1; i < 4; i++)
        clients |= reply(i) == (upper << 8 | 1u << i) ? 1 << i : 0;
    return clients;
}

// Reports the clients that it found, those whose every reply was right, and the call's result.
void boot_clients(u32 how, u32 size, u32 wrong_data) {
    mode = how;
    RCNT = 0;
    SIOCNT = mode == MODE_MULTIPLAYER ? SIO_MULTIPLAYER | 3 : SIO_32_BITS | SIO_INTERNAL_CLOCK;
    wait_for_line(0);
    for (int i = 0; i < 16; i++)
        send(0x6200);
    u32 clients = answered(0x72), right = clients;
    report(clients);

    send(0x6100 | clients);
    right &= answered(0x72);
    for (int i = 0; i < HEADER_SIZE / 2; i++) {
        send(program[i]);
        right &= answered(HEADER_SIZE / 2 - i);
    }
    send(0x6200);
    right &= answered(0);
    send(0x6200 | clients);
    report(right & answered(0x72));

    send(0x6300 | LOGO_COLOR);
    send(0x6300 | LOGO_COLOR);
    parameters.handshake = 0x11;
    for (int i = 1; i < 4; i++) {
        parameters.client_data[i - 1] = reply(i);
        parameters.handshake += reply(i);
    }
    send(0x6400 | parameters.handshake);
    parameters.client_data[0] += wrong_data;
    parameters.palette = LOGO_COLOR;
    parameters.clients = clients;
    parameters.start = program + HEADER_SIZE / 2;
    parameters.end = program + size / 2;
    report(SWI(SWI_MULTI_BOOT, (u32)&parameters, mode).r0);
}
