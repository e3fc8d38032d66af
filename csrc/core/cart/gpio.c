#include "core/cart/gpio.h"

#include "core/machine.h"

enum {
    DEVICES_ON_PORT = GBA_DEVICE_CLOCK | GBA_DEVICE_SOLAR | GBA_DEVICE_GYRO | GBA_DEVICE_RUMBLE,
};

bool gpio_answers(const Gba *gba, u32 offset) {
    const Cart *cart = &gba->hw.cart;
    return offset >= GPIO_DATA && offset <= GPIO_CONTROL && cart->gpio.readable &&
           cart->devices & DEVICES_ON_PORT;
}

/* The pins that the devices hold high. */
static unsigned device_pins(const Cart *cart) {
    unsigned pins = 0;
    if (cart->devices & GBA_DEVICE_CLOCK && rtc_data_pin(&cart->rtc))
        pins |= PIN_RTC_DATA;
    if (cart->devices & GBA_DEVICE_SOLAR && solar_output(&cart->sensors))
        pins |= PIN_SOLAR_FLAG;
    if (cart->devices & GBA_DEVICE_GYRO && gyro_output(&cart->sensors))
        pins |= PIN_GYRO_DATA;
    return pins;
}

u16 gpio_read(const Gba *gba, u32 offset) {
    const Cart *cart = &gba->hw.cart;
    switch (offset) {
    case GPIO_DATA:
        return (u16)merge_bits(device_pins(cart), cart->gpio.data, cart->gpio.direction);
    case GPIO_DIRECTION: return cart->gpio.direction;
    default: return cart->gpio.readable;
    }
}

static unsigned pins_seen_by_devices(const Cart *cart) {
    return cart->lenient ? cart->gpio.data : gpio_driven(&cart->gpio);
}

void gpio_write(Gba *gba, u32 offset, u16 value) {
    Cart *cart = &gba->hw.cart;
    unsigned before = pins_seen_by_devices(cart);
    switch (offset) {
    case GPIO_DATA: cart->gpio.data = value & PINS_ALL; break;
    case GPIO_DIRECTION: cart->gpio.direction = value & PINS_ALL; break;
    case GPIO_CONTROL: cart->gpio.readable = value & 1; return;
    default: return;
    }
    unsigned pins = pins_seen_by_devices(cart);
    if (cart->devices & (GBA_DEVICE_CLOCK | GBA_DEVICE_CLOCK_ON_DEMAND))
        rtc_pins_changed(gba, before, pins);
    if (cart->devices & GBA_DEVICE_SOLAR)
        solar_pins_changed(&cart->sensors, before, pins);
    if (cart->devices & GBA_DEVICE_GYRO)
        gyro_pins_changed(&cart->sensors, before, pins);
}

void gpio_walk(StateWalk *walk, Gpio *gpio) {
    walk_enter(walk, "gpio", -1);
    WALK(walk, "data", gpio->data);
    WALK(walk, "direction", gpio->direction);
    WALK(walk, "readable", gpio->readable);
    walk_leave(walk);
}
