/* The solar, tilt and gyro sensors (GBATEK's sections of those names). */
#ifndef CORE_CART_SENSORS_H
#define CORE_CART_SENSORS_H

#include "core/base.h"
#include "core/state/walk.h"

enum { SENSOR_MAX = 0xFFF }; /* tilt and gyro have 12 bits */

/* What the host says that the sensors feel. Like the buttons, it lasts until it is changed. */
typedef struct {
    u16 tilt[2];
    u16 gyro;
    u16 solar; /* of 8 bits, and lower in brighter light */
} SensorInputs;

typedef struct {
    SensorInputs inputs;
    u16 tilt_sample[2];
    u16 gyro_shifter;
    u8 solar_counter;
    u8 tilt_armed;
} Sensors;

/* At rest, in the dark. */
void sensors_init(Sensors *sensors);
void sensors_power_cycle(Sensors *sensors);

void solar_pins_changed(Sensors *sensors, unsigned before, unsigned pins);
bool solar_output(const Sensors *sensors);
void gyro_pins_changed(Sensors *sensors, unsigned before, unsigned pins);
bool gyro_output(const Sensors *sensors);

/* The tilt sensor is on the save chip's bus. */
bool tilt_answers(u32 offset);
u8 tilt_read(const Sensors *sensors, u32 offset);
void tilt_write(Sensors *sensors, u32 offset, u8 value);

void sensors_walk(StateWalk *walk, Sensors *sensors);

#endif
