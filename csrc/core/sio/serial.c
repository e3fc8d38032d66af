/* GBATEK, "GBA Communication Ports". What reads back in each mode follows the mGBA suite's serial
 * tests. With no cable the input pins are pulled high, so only ones arrive. */
#include "core/machine.h"

typedef enum { NORMAL_8, NORMAL_32, MULTIPLAYER, UART, GENERAL_PURPOSE, JOY_BUS } SerialMode;

enum {
    SIOCNT_INTERNAL_CLOCK = 1 << 0,
    SIOCNT_FAST_CLOCK = 1 << 1,
    SIOCNT_INPUT_HIGH = 1 << 2,
    SIOCNT_OUTPUT_HIGH = 1 << 3, /* multiplayer: all are ready */
    SIOCNT_RECEIVE_EMPTY = 1 << 5,
    SIOCNT_STATUS = 7 << 4,
    SIOCNT_START = 1 << 7,
    SIOCNT_IRQ = 1 << 14,

    /* RCNT's low bits show the four pins. */
    PIN_CLOCK = 1 << 0,
    PIN_DATA = 1 << 1,
    PIN_INPUT = 1 << 2,
    PIN_OUTPUT = 1 << 3,
    ALL_PINS = 0xF,
    RCNT_JOY_BUS = 1 << 14,
    RCNT_NOT_SERIAL = 1 << 15,

    START_CYCLES = 6, /* before the first bit (alyosha's serial_time tests) */
};

static SerialMode serial_mode(const Gba *gba) {
    if (IO(gba, RCNT) & RCNT_NOT_SERIAL)
        return IO(gba, RCNT) & RCNT_JOY_BUS ? JOY_BUS : GENERAL_PURPOSE;
    return bits(IO(gba, SIOCNT), 12, 2);
}

static unsigned pins(const Gba *gba) {
    unsigned rcnt = IO(gba, RCNT), outputs = bits(rcnt, 4, 4);
    switch (serial_mode(gba)) {
    case NORMAL_8:
    case NORMAL_32: return PIN_CLOCK | PIN_INPUT | (IO(gba, SIOCNT) & PIN_OUTPUT);
    case GENERAL_PURPOSE: return merge_bits(ALL_PINS, rcnt, outputs);
    case JOY_BUS: return PIN_INPUT | PIN_OUTPUT;
    default: return ALL_PINS;
    }
}

static u16 read_control(const Gba *gba) {
    u16 control = IO(gba, SIOCNT) & ~SIOCNT_STATUS;
    switch (serial_mode(gba)) {
    case MULTIPLAYER: return control | SIOCNT_INPUT_HIGH | SIOCNT_OUTPUT_HIGH;
    case UART: return control | SIOCNT_RECEIVE_EMPTY;
    default: return control | SIOCNT_INPUT_HIGH;
    }
}

u16 serial_read(Gba *gba, u32 offset) {
    switch (offset) {
    case REG_SIOCNT: return read_control(gba);
    case REG_RCNT: return (u16)merge_bits(IO(gba, RCNT), pins(gba), ALL_PINS);
    case REG_SIODATA8: return serial_mode(gba) == UART ? 0 : IO(gba, SIODATA8);
    case REG_JOY_TRANS:
    case REG_JOY_TRANS + 2: return 0;
    default: return IO_AT(gba, offset);
    }
}

/* Without a partner, only a normal transfer on our own clock ever ends. */
static void update_transfer(Gba *gba) {
    Serial *serial = &gba->hw.serial;
    unsigned control = IO(gba, SIOCNT);
    SerialMode mode = serial_mode(gba);
    if (mode > NORMAL_32 || !(control & SIOCNT_START) || !(control & SIOCNT_INTERNAL_CLOCK)) {
        serial->done_at = NEVER;
    } else if (serial->done_at == NEVER) {
        Time bit_cycles = control & SIOCNT_FAST_CLOCK ? 8 : 64;
        serial->done_at = gba->hw.now + START_CYCLES + bit_cycles * (mode == NORMAL_32 ? 32 : 8);
    }
    schedule(&gba->scheduler, EVENT_SERIAL, serial->done_at);
}

void serial_write(Gba *gba, u32 offset, u16 value) {
    bool is_data32 = (offset & ~3u) == REG_SIODATA32;
    if (offset <= REG_SIOMULTI3 && !(is_data32 && serial_mode(gba) == NORMAL_32))
        return;
    IO_AT(gba, offset) = value;
    if (offset == REG_SIOCNT || offset == REG_RCNT)
        update_transfer(gba);
}

void serial_on_deadline(Gba *gba) {
    if (serial_mode(gba) == NORMAL_32)
        IO(gba, SIOMULTI0) = IO(gba, SIOMULTI1) = 0xFFFF;
    else
        IO(gba, SIODATA8) |= 0xFF;
    IO(gba, SIOCNT) &= ~SIOCNT_START;
    update_transfer(gba);
    if (IO(gba, SIOCNT) & SIOCNT_IRQ)
        irq_raise(gba, IRQ_SERIAL);
}

void serial_reset(Gba *gba) {
    gba->hw.serial.done_at = NEVER;
}

void serial_walk(StateWalk *walk, Serial *serial, Time now) {
    WALK(walk, "done_at", serial->done_at);
    walk_require(walk, serial->done_at >= now && serial->done_at <= NEVER, "done_at");
}
