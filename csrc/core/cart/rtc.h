/* The Seiko S-3511 real-time clock (GBATEK, "GBA Cart Real-Time Clock"), on emulated time. */
#ifndef CORE_CART_RTC_H
#define CORE_CART_RTC_H

#include "core/base.h"
#include "core/state/walk.h"

/* The chip has two digits for the year, so 2000 follows 2099. */
#define RTC_DAY ((Time)86400 * GBA_CYCLES_PER_SECOND)
#define RTC_CENTURY (36525 * RTC_DAY)

enum { RTC_DATE_TIME_SIZE = 7 };

typedef struct {
    Time origin;      /* the time at hw.now = 0, in cycles since 2000-01-01 */
    i64 lag;          /* GBA_CART_CLOCK_LAG */
    u8 first_weekday; /* of 2000-01-01: the chip counts weekdays from whatever it was given */
    u8 status;

    /* The transfer in progress. */
    u8 command;
    u8 position; /* bits since the chip was selected */
    u8 buffer[RTC_DATE_TIME_SIZE];
    u8 output;
} Rtc;

void rtc_init(Rtc *rtc);
/* The battery keeps the clock going while hw.now returns from `now` to 0. */
void rtc_power_cycle(Rtc *rtc, Time now);

/* Times are cycles since 2000-01-01. */
Time rtc_time(const Rtc *rtc, Time now);
void rtc_set_time(Rtc *rtc, Time now, Time time);
unsigned rtc_weekday(const Rtc *rtc, Time now);
void rtc_set_weekday(Rtc *rtc, Time now, unsigned weekday);
void rtc_set_status(Rtc *rtc, u8 status);

void rtc_pins_changed(Gba *gba, unsigned before, unsigned pins);
/* The data line, which is high unless the chip sends a zero. */
bool rtc_data_pin(const Rtc *rtc);
void rtc_walk(StateWalk *walk, Rtc *rtc);

#endif
