/* Sending a program over the link cable, and receiving one. GBATEK, "BIOS Multi Boot". */
#include <stdbool.h>
#include <stdint.h>

#pragma GCC target("thumb")
#pragma GCC optimize("Os")
/* Without noipa, gcc 12 takes r0 to survive a call whose Thumb epilogue returns through it. */
#define MULTIBOOT __attribute__((section(".multiboot.code"), noipa))

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;

/* The registers from 0x04000100 on. */
typedef volatile struct {
    u16 timer_reload, timer_control, other_timers[14];
    union {
        u16 multi[4];
        u32 data32;
    };
    u16 control, send, unused[4], rcnt;
} Ports;

#define PORTS ((Ports *)0x04000100)
#define IF (*(volatile u16 *)0x04000202)

enum {
    SIO_INTERNAL_CLOCK = 1 << 0,
    SIO_FAST_CLOCK = 1 << 1,
    SIO_115200_BAUD = 3,
    SIO_CHILD = 1 << 2,
    SIO_START = 1 << 7,
    SIO_NORMAL_32 = 1 << 12,
    SIO_MULTIPLAYER = 1 << 13,
    SIO_IRQ = 1 << 14,
    RCNT_SC = 1 << 0,
    IRQ_TIMER0 = 1 << 3,
    IRQ_SERIAL = 1 << 7,
    TIMER_SLOWEST_WITH_IRQ = 0xC3,
    HALF_A_SECOND = 0x10000 - 0x2000, /* as that timer's reload */

    RAM = 0x02000000,
    HEADER_SIZE = 0xC0,
    BOOT_MODE = 0xC4, /* in the program: 2 after normal mode, 3 after multiplayer mode */
    CLIENT_NUMBER = 0xC5,
    SHORTEST = 0x100,
    LONGEST = 0x3FF40,
    LENGTH_BIAS = 0x34,

    /* The master's words, by their upper byte, and a client's. */
    SELECT = 0x61,
    PROBE = 0x62,
    PALETTE = 0x63,
    HANDSHAKE = 0x64,
    PRESENT = 0x72,
    RANDOM = 0x73,
    /* Whole words. */
    ASK_FOR_CHECKSUM = 0x65,
    CHECKSUM_FOLLOWS = 0x66,
    CHECKSUM_READY = 0x75,
};

/* What both sides know of a transfer. */
typedef struct {
    bool multiplayer;
    u8 clients; /* bits 1-3 */
    u32 key, checksum;
} Session;

MULTIBOOT static void add_to_checksum(Session *session, u32 word) {
    u32 checksum = session->checksum ^ word, polynomial = session->multiplayer ? 0xA517 : 0xC37B;
    for (int bit = 0; bit < 32; bit++)
        checksum = checksum & 1 ? checksum >> 1 ^ polynomial : checksum >> 1;
    session->checksum = checksum;
}

/* What the word at `offset` of the program is XORed with. */
MULTIBOOT static u32 next_mask(Session *session, u32 offset) {
    session->key = session->key * 0x6F646573 + 1;
    return session->key ^ (0u - RAM - offset) ^ (session->multiplayer ? 0x6465646F : 0x43202F2F);
}

/* `first`, and above it the low byte that each client has just sent, or 0xFF. */
MULTIBOOT static u32 with_client_bytes(const Session *session, u8 first) {
    u32 word = first;
    for (int i = 1; i < 4; i++)
        word |= (u32)(session->clients >> i & 1 ? (u8)PORTS->multi[i] : 0xFF) << 8 * i;
    return word;
}

static inline __attribute__((always_inline)) u32 first_checksum(const Session *session) {
    return session->multiplayer ? 0xFFF8 : 0xC387;
}

/* ---- The master ---- */

typedef struct {
    u8 reserved[0x14], handshake, more_reserved[4], client_data[3], palette, unused, clients;
    const u32 *start, *end;
} Parameters;

enum {
    MODE_MULTIPLAYER = 1,
    MODE_FAST_NORMAL = 2,
    /* In turns of `pause`. */
    BETWEEN_WORDS = 604 / 4,        /* 36 microseconds */
    BEFORE_THE_DATA = 0x100000 / 4, /* a sixteenth of a second */
    CHECKSUM_TRIES = 0x2000,
};

MULTIBOOT static void pause(u32 turns) {
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(turns) : : "cc");
}

/* True if each client's reply is `expected` in the bits of `mask`. */
MULTIBOOT static bool send(const Session *session, u32 word, u32 expected, u32 mask) {
    pause(BETWEEN_WORDS);
    if (session->multiplayer)
        PORTS->send = (u16)word;
    else
        PORTS->data32 = word;
    PORTS->control |= SIO_START;
    /* If the cable has been pulled, the machine counts as a child, and no transfer begins. */
    u32 no_cable = session->multiplayer ? SIO_CHILD : 0;
    while ((PORTS->control & (SIO_START | no_cable)) == SIO_START)
        continue;
    bool agreed = !(PORTS->control & no_cable);
    for (int i = 1; i < 4; i++)
        if (session->clients >> i & 1 && (PORTS->multi[i] ^ expected) & mask)
            agreed = false;
    return agreed;
}

/* SWI 0x25. Returns 0, or 1 if it has failed. */
MULTIBOOT int multiboot_send(const Parameters *parameters, u32 mode) {
    Session session;
    session.multiplayer = mode == MODE_MULTIPLAYER;
    session.clients = parameters->clients & (session.multiplayer ? 0xE : 0x2);
    u32 length = ((u32)parameters->end - (u32)parameters->start) & ~3u;
    if (mode > MODE_FAST_NORMAL || !session.clients || length < SHORTEST || length > LONGEST)
        return 1;
    PORTS->control = session.multiplayer ? SIO_MULTIPLAYER | SIO_115200_BAUD
                                         : SIO_NORMAL_32 | SIO_INTERNAL_CLOCK |
                                               (mode == MODE_FAST_NORMAL ? SIO_FAST_CLOCK : 0);
    session.checksum = first_checksum(&session);
    session.key = parameters->palette;
    for (int i = 1; i < 4; i++)
        session.key |= (u32)(session.clients >> i & 1 ? parameters->client_data[i - 1] : 0xFF)
                       << 8 * i;

    pause(BEFORE_THE_DATA);
    if (!send(&session, length / 4 - LENGTH_BIAS, RANDOM << 8, 0xFF00))
        return 1;
    u32 last_word = with_client_bytes(&session, parameters->handshake);
    const u32 *from = parameters->start;
    for (u32 offset = HEADER_SIZE; offset < HEADER_SIZE + length; offset += 4) {
        add_to_checksum(&session, *from);
        u32 word = *from++ ^ next_mask(&session, offset);
        if (!send(&session, word, offset, 0xFFFF) ||
            (session.multiplayer && !send(&session, word >> 16, offset + 2, 0xFFFF)))
            return 1;
    }
    add_to_checksum(&session, last_word);

    for (int tries = 0; !send(&session, ASK_FOR_CHECKSUM, CHECKSUM_READY, 0xFFFF); tries++)
        if (tries == CHECKSUM_TRIES)
            return 1;
    return !send(&session, CHECKSUM_FOLLOWS, CHECKSUM_READY, 0xFFFF) ||
           !send(&session, session.checksum, session.checksum, 0xFFFF);
}

/* ---- A client ---- */

typedef struct {
    Session session;
    bool lost; /* the master has gone quiet, or uses the other mode */
    u32 heard; /* its last word */
} Client;

/* Has `reply` ready for the next transfer, and returns the upper byte of the halfword that comes.
 * A clock that ticks with no multiplayer transfer is that of normal mode. */
MULTIBOOT static u32 receive(Client *client, u32 reply) {
    bool multiplayer = client->session.multiplayer;
    if (client->lost)
        return 0;
    PORTS->timer_control = 0;
    IF = IRQ_SERIAL | IRQ_TIMER0;
    if (multiplayer) {
        PORTS->send = (u16)reply;
    } else {
        PORTS->data32 = reply << 16 | (u16)client->heard;
        PORTS->control |= SIO_START;
    }
    PORTS->timer_control = TIMER_SLOWEST_WITH_IRQ;
    while (!(IF & (IRQ_SERIAL | IRQ_TIMER0)) && PORTS->rcnt & RCNT_SC)
        continue;
    bool other_mode = !(PORTS->control & SIO_START) && !(IF & (IRQ_SERIAL | IRQ_TIMER0));
    while (!other_mode && !(IF & (IRQ_SERIAL | IRQ_TIMER0)))
        continue;
    client->lost = !(IF & IRQ_SERIAL);
    client->heard = multiplayer ? PORTS->multi[0] : PORTS->data32;
    if (client->lost)
        client->session.multiplayer = !other_mode;
    else if (!multiplayer)
        PORTS->multi[1] = (u16)reply; /* where with_client_bytes looks */
    return client->lost ? 0 : (u8)(client->heard >> 8);
}

/* False if the master breaks off, or the checksums differ. */
MULTIBOOT static bool receive_program(Client *client) {
    Session *session = &client->session;
    bool multiplayer = session->multiplayer;
    PORTS->control = SIO_IRQ | (multiplayer ? SIO_MULTIPLAYER | SIO_115200_BAUD : SIO_NORMAL_32);
    client->lost = false;

    u32 command = receive(client, 0);
    u32 number = multiplayer ? PORTS->control >> 4 & 3 : 1, own_bit = 1u << number;
    while (command == PROBE)
        command = receive(client, PRESENT << 8 | own_bit);
    if (command != SELECT || !(client->heard & own_bit))
        return false;
    session->clients = (u8)client->heard;
    for (u32 i = 0; i < HEADER_SIZE / 2; i++) {
        receive(client, (HEADER_SIZE / 2 - i) << 8 | own_bit);
        ((volatile u16 *)RAM)[i] = (u16)client->heard;
    }
    command = receive(client, own_bit);
    while (command == PROBE)
        command = receive(client, PRESENT << 8 | own_bit);

    /* A console picks random bytes here. Any will do, and these make each run the same. */
    u32 random = RANDOM << 8 | 0x51 * number;
    while (command == PALETTE) {
        session->key = with_client_bytes(session, (u8)client->heard);
        command = receive(client, random);
    }
    if (command != HANDSHAKE)
        return false;
    u8 handshake = (u8)client->heard;
    receive(client, random);
    u32 last_word = with_client_bytes(session, handshake);
    u32 end = HEADER_SIZE + ((u16)client->heard + LENGTH_BIAS) * 4;
    if (end > HEADER_SIZE + LONGEST)
        return false;

    session->checksum = first_checksum(session);
    for (u32 offset = HEADER_SIZE; offset < end && !client->lost; offset += 4) {
        receive(client, offset);
        u32 word = client->heard;
        if (multiplayer) {
            receive(client, offset + 2);
            word |= client->heard << 16;
        }
        word ^= next_mask(session, offset);
        *(volatile u32 *)(RAM + offset) = word;
        add_to_checksum(session, word);
    }
    receive(client, end);
    add_to_checksum(session, last_word);
    while (!client->lost && (u16)client->heard == ASK_FOR_CHECKSUM)
        receive(client, CHECKSUM_READY);
    if ((u16)client->heard != CHECKSUM_FOLLOWS)
        return false;
    receive(client, session->checksum);
    *(volatile u8 *)(RAM + BOOT_MODE) = multiplayer ? 3 : 2;
    *(volatile u8 *)(RAM + CLIENT_NUMBER) = (u8)number;
    return !client->lost && (u16)client->heard == (u16)session->checksum;
}

/* Returns once a whole program is in RAM. */
MULTIBOOT void multiboot_receive(void) {
    Client client;
    client.session.multiplayer = true;
    client.heard = 0;
    PORTS->rcnt = 0;
    PORTS->timer_reload = HALF_A_SECOND;
    while (!receive_program(&client))
        continue;
    PORTS->timer_control = PORTS->timer_reload = 0;
    PORTS->control &= ~SIO_IRQ;
    IF = IRQ_SERIAL | IRQ_TIMER0;
}
