/* The host's access to the cartridge's settings, clock and sensors. */
#include "core/machine.h"

int64_t gba_cart_get(const Gba *gba, GbaCartField field) {
    const Cart *cart = &gba->hw.cart;
    switch (field) {
    case GBA_CART_SAVE_TYPE: return cart->chip.type;
    case GBA_CART_POSSIBLE_SAVES: return cart->chip.possible;
    case GBA_CART_DETECTED_BY: return cart->chip.detected_by;
    case GBA_CART_DEVICES: return cart->devices;
    case GBA_CART_CLOCK_TIME: return rtc_time(&cart->rtc, gba->hw.now);
    case GBA_CART_CLOCK_WEEKDAY: return rtc_weekday(&cart->rtc, gba->hw.now);
    case GBA_CART_CLOCK_STATUS: return cart->rtc.status;
    case GBA_CART_CLOCK_LAG: return cart->rtc.lag;
    case GBA_CART_SOLAR: return cart->sensors.inputs.solar;
    case GBA_CART_TILT_X: return cart->sensors.inputs.tilt[0];
    case GBA_CART_TILT_Y: return cart->sensors.inputs.tilt[1];
    case GBA_CART_GYRO: return cart->sensors.inputs.gyro;
    case GBA_CART_RUMBLE: return (gpio_driven(&cart->gpio) & PIN_RUMBLE) != 0;
    }
    return 0;
}

static bool accepts(GbaCartField field, i64 value) {
    switch (field) {
    case GBA_CART_SAVE_TYPE: return (u64)value < GBA_SAVE_TYPES;
    case GBA_CART_DEVICES: return (u64)value <= GBA_DEVICE_ALL;
    case GBA_CART_CLOCK_TIME: return value >= 0 && value < RTC_CENTURY;
    case GBA_CART_CLOCK_WEEKDAY: return (u64)value < 7;
    case GBA_CART_CLOCK_LAG: return true;
    case GBA_CART_CLOCK_STATUS:
    case GBA_CART_SOLAR: return (u64)value <= UINT8_MAX;
    case GBA_CART_TILT_X:
    case GBA_CART_TILT_Y:
    case GBA_CART_GYRO: return (u64)value <= SENSOR_MAX;
    default: return false;
    }
}

bool gba_cart_set(Gba *gba, GbaCartField field, int64_t value) {
    if (!accepts(field, value))
        return false;
    Cart *cart = &gba->hw.cart;
    switch (field) {
    case GBA_CART_SAVE_TYPE:
        cart->chip.possible = SAVES_ANY;
        cart->chip.named = 0;
        cart->chip.set_aside = GBA_SAVE_NONE;
        save_narrow(gba, 1u << value, GBA_DETECTED_BY_HOST);
        break;
    case GBA_CART_DEVICES: cart->devices = (u8)value; break;
    case GBA_CART_CLOCK_TIME: rtc_set_time(&cart->rtc, gba->hw.now, value); break;
    case GBA_CART_CLOCK_WEEKDAY: rtc_set_weekday(&cart->rtc, gba->hw.now, (unsigned)value); break;
    case GBA_CART_CLOCK_STATUS: rtc_set_status(&cart->rtc, (u8)value); break;
    case GBA_CART_CLOCK_LAG: cart->rtc.lag = value; break;
    case GBA_CART_SOLAR: cart->sensors.inputs.solar = (u16)value; break;
    case GBA_CART_TILT_X: cart->sensors.inputs.tilt[0] = (u16)value; break;
    case GBA_CART_TILT_Y: cart->sensors.inputs.tilt[1] = (u16)value; break;
    case GBA_CART_GYRO: cart->sensors.inputs.gyro = (u16)value; break;
    default: break;
    }
    return true;
}
