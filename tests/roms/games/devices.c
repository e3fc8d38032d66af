// The cartridge's clock and sensors.
#include "guest.h"

#define GPIO_DATA AT16(ROM + 0xC4)
#define GPIO_OUTPUTS AT16(ROM + 0xC6)
#define GPIO_READABLE AT16(ROM + 0xC8)

// ---- The clock, with the pin sequence of Ruby, Sapphire and Emerald ----

enum { CLOCK = 1, DATA = 2, SELECT = 4 };
enum { RESET = 0x60, STATUS = 0x62, DATE_AND_TIME = 0x64, TIME = 0x66, READ = 1 };
enum { HOURS_24 = 0x40 };

// The library stretches the clock's low phase by repeating the store.
static void pulse(u32 pins, int repeats) {
    while (repeats--)
        GPIO_DATA = SELECT | pins;
    GPIO_DATA = SELECT | pins | CLOCK;
}

// It selects the chip first, and only then makes the pins outputs.
static void begin(u8 command) {
    GPIO_READABLE = 1;
    GPIO_DATA = CLOCK;
    GPIO_DATA = CLOCK | SELECT;
    GPIO_OUTPUTS = CLOCK | DATA | SELECT;
    for (int bit = 7; bit >= 0; bit--)
        pulse(command >> bit & 1 ? DATA : 0, 3);
}

static void end(void) {
    GPIO_DATA = CLOCK;
    GPIO_DATA = CLOCK;
}

static void report_register(u8 command, int size) {
    begin(command | READ);
    GPIO_OUTPUTS = CLOCK | SELECT;
    while (size--) {
        u32 byte = 0;
        for (int bit = 0; bit < 8; bit++) {
            pulse(0, 5);
            byte |= (GPIO_DATA & DATA ? 1 : 0) << bit;
        }
        report(byte);
    }
    end();
}

static void write_register(u8 command, const u8 *bytes, int size) {
    begin(command);
    for (int bit = 0; bit < 8 * size; bit++)
        pulse(bytes[bit / 8] >> bit % 8 & 1 ? DATA : 0, 3);
    end();
}

void read_clock(u32 frames_later) {
    while (frames_later--)
        wait_for_line(0);
    report_register(STATUS, 1);
    report_register(TIME, 3);
    report_register(DATE_AND_TIME, 7);
    GPIO_READABLE = 0; // as before a soft reset
    report(GPIO_DATA | GPIO_OUTPUTS);
}

void reset_clock(void) {
    static const u8 status = HOURS_24;
    write_register(RESET, NULL, 0);
    write_register(STATUS, &status, 1);
    read_clock(0);
}

void set_clock(void) {
    static const u8 time[] = {0x24, 0x02, 0x29, 4, 0x09, 0x30, 0x15};
    write_register(DATE_AND_TIME, time, sizeof time);
    read_clock(0);
}

// ---- Sensors, by GBATEK's routines ----

void read_solar(void) {
    enum { COUNT = 1, RESTART = 2, REACHED = 8 };
    GPIO_READABLE = 1;
    GPIO_OUTPUTS = 7;
    GPIO_DATA = RESTART;
    GPIO_DATA = 0;
    u32 level = 0;
    do {
        GPIO_DATA = COUNT;
        GPIO_DATA = 0;
    } while (!(GPIO_DATA & REACHED) && ++level < 0x100);
    report(level);
}

void read_gyro(u32 rumble) {
    enum { CONVERT = 1, SHIFT = 2, BIT = 4, MOTOR = 8 };
    u32 motor = rumble ? MOTOR : 0, value = 0;
    GPIO_READABLE = 1;
    GPIO_OUTPUTS = CONVERT | SHIFT | MOTOR;
    GPIO_DATA = motor | CONVERT | SHIFT;
    GPIO_DATA = motor | SHIFT;
    for (int bit = 0; bit < 16; bit++) {
        value = value << 1 | (GPIO_DATA & BIT ? 1 : 0);
        GPIO_DATA = motor;
        GPIO_DATA = motor | SHIFT;
    }
    report(value & 0xFFF);
}

void read_tilt(void) {
    enum { READY = 0x80 };
    WAITCNT = 0x0803;
    AT8(SRAM + 0x8000) = 0x55;
    AT8(SRAM + 0x8100) = 0xAA;
    while (!(AT8(SRAM + 0x8300) & READY)) {
    }
    report((AT8(SRAM + 0x8300) & 0xF) << 8 | AT8(SRAM + 0x8200));
    report((AT8(SRAM + 0x8500) & 0xF) << 8 | AT8(SRAM + 0x8400));
}
