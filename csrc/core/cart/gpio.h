/* The ROM chip's four spare pins, to which the clock, the solar sensor, the gyro and the rumble
 * motor are wired (GBATEK, "GBA Cart I/O Port"). */
#ifndef CORE_CART_GPIO_H
#define CORE_CART_GPIO_H

#include "core/base.h"
#include "core/state/walk.h"

/* Offsets in the ROM. */
enum { GPIO_DATA = 0xC4, GPIO_DIRECTION = 0xC6, GPIO_CONTROL = 0xC8 };

enum {
    PIN_RTC_CLOCK = 1 << 0,
    PIN_RTC_DATA = 1 << 1,
    PIN_RTC_SELECT = 1 << 2,

    PIN_SOLAR_CLOCK = 1 << 0,
    PIN_SOLAR_RESET = 1 << 1,
    PIN_SOLAR_FLAG = 1 << 3,

    PIN_GYRO_START = 1 << 0,
    PIN_GYRO_CLOCK = 1 << 1,
    PIN_GYRO_DATA = 1 << 2,
    PIN_RUMBLE = 1 << 3,

    PINS_ALL = 0xF,
};

typedef struct {
    u8 data;
    u8 direction; /* 1 where the GBA drives the pin */
    u8 readable;
} Gpio;

/* The pins that the GBA holds high. */
static inline unsigned gpio_driven(const Gpio *gpio) {
    return gpio->data & gpio->direction;
}

/* Whether a read at this offset in the ROM finds a register instead. */
bool gpio_answers(const Gba *gba, u32 offset);
u16 gpio_read(const Gba *gba, u32 offset);
void gpio_write(Gba *gba, u32 offset, u16 value);
void gpio_walk(StateWalk *walk, Gpio *gpio);

#endif
