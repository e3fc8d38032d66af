#include "core/cart/sensors.h"

#include "core/cart/gpio.h"

enum {
    TILT_ARM = 0x8000,
    TILT_START = 0x8100,
    TILT_X_LOW = 0x8200,
    TILT_X_HIGH = 0x8300,
    TILT_Y_LOW = 0x8400,
    TILT_Y_HIGH = 0x8500,
    TILT_ARM_KEY = 0x55,
    TILT_START_KEY = 0xAA,
    TILT_READY = 0x80,
};

void sensors_init(Sensors *sensors) {
    sensors->inputs = (SensorInputs){.tilt = {0x392, 0x3A0}, .gyro = 0x6C0, .solar = 0xE8};
    sensors_power_cycle(sensors);
}

static void sample_tilt(Sensors *sensors) {
    memcpy(sensors->tilt_sample, sensors->inputs.tilt, sizeof sensors->tilt_sample);
}

void sensors_power_cycle(Sensors *sensors) {
    *sensors = (Sensors){.inputs = sensors->inputs};
    sample_tilt(sensors);
}

/* The game clocks a counter until its voltage passes the photodiode's. */
void solar_pins_changed(Sensors *sensors, unsigned before, unsigned pins) {
    if (pins & PIN_RTC_SELECT)
        return; /* the two pins are shared with the clock */
    if (pins & PIN_SOLAR_RESET)
        sensors->solar_counter = 0;
    else if (pins & ~before & PIN_SOLAR_CLOCK)
        sensors->solar_counter++;
}

bool solar_output(const Sensors *sensors) {
    return sensors->solar_counter > sensors->inputs.solar;
}

/* Four zeros and twelve bits, high bit first. */
void gyro_pins_changed(Sensors *sensors, unsigned before, unsigned pins) {
    if (pins & PIN_GYRO_START)
        sensors->gyro_shifter = sensors->inputs.gyro;
    else if (before & ~pins & PIN_GYRO_CLOCK)
        sensors->gyro_shifter = (u16)(sensors->gyro_shifter << 1);
}

bool gyro_output(const Sensors *sensors) {
    return bits(sensors->gyro_shifter, 15, 1);
}

bool tilt_answers(u32 offset) {
    return offset >= TILT_ARM && offset <= TILT_Y_HIGH;
}

u8 tilt_read(const Sensors *sensors, u32 offset) {
    switch (offset) {
    case TILT_X_LOW: return (u8)sensors->tilt_sample[0];
    case TILT_X_HIGH: return (u8)(bits(sensors->tilt_sample[0], 8, 4) | TILT_READY);
    case TILT_Y_LOW: return (u8)sensors->tilt_sample[1];
    case TILT_Y_HIGH: return (u8)bits(sensors->tilt_sample[1], 8, 4);
    default: return 0xFF;
    }
}

void tilt_write(Sensors *sensors, u32 offset, u8 value) {
    if (sensors->tilt_armed && offset == TILT_START && value == TILT_START_KEY)
        sample_tilt(sensors);
    sensors->tilt_armed = offset == TILT_ARM && value == TILT_ARM_KEY;
}

void sensors_walk(StateWalk *walk, Sensors *sensors) {
    walk_enter(walk, "sensors", -1);
    WALK_ARRAY(walk, "tilt", sensors->inputs.tilt);
    WALK(walk, "gyro", sensors->inputs.gyro);
    WALK(walk, "solar", sensors->inputs.solar);
    WALK_ARRAY(walk, "tilt_sample", sensors->tilt_sample);
    WALK(walk, "gyro_shifter", sensors->gyro_shifter);
    WALK(walk, "solar_counter", sensors->solar_counter);
    WALK(walk, "tilt_armed", sensors->tilt_armed);
    walk_leave(walk);
}
