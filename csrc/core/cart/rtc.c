#include "core/cart/rtc.h"

#include "core/machine.h"

/* A command is 0110, a register's number and a bit for reading. It travels high bit first, and the
 * register's bytes low bit first. */
enum { COMMAND_BITS = 8, COMMAND_PREFIX = 6, COMMAND_READ = 1 };
enum { REGISTER_RESET, REGISTER_STATUS, REGISTER_DATE_TIME, REGISTER_TIME, REGISTER_IRQ = 6 };
enum { YEAR, MONTH, DAY, WEEKDAY, HOUR, MINUTE, SECOND };

enum {
    STATUS_WRITABLE = 0x6A,
    STATUS_24_HOURS = 0x40,
    HOUR_PM = 0x80,
    SATURDAY = 6, /* 2000-01-01 */
};

/* ---- The calendar ---- */

static unsigned days_in_month(unsigned year, unsigned month) {
    static const u8 days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0);
}

static unsigned days_before_year(unsigned year) {
    return year * 365 + (year + 3) / 4;
}

static u8 to_bcd(unsigned value) {
    return (u8)(value / 10 << 4 | value % 10);
}

/* The chip replaces a value that cannot be with the first that can. */
static unsigned from_bcd(u8 bcd, unsigned first, unsigned last) {
    unsigned value = bits(bcd, 4, 4) * 10 + bits(bcd, 0, 4);
    return bits(bcd, 0, 4) <= 9 && value >= first && value <= last ? value : first;
}

Time rtc_time(const Rtc *rtc, Time now) {
    return (rtc->origin + now) % RTC_CENTURY;
}

void rtc_set_time(Rtc *rtc, Time now, Time time) {
    rtc->origin = (time + RTC_CENTURY - now % RTC_CENTURY) % RTC_CENTURY;
    rtc->first_weekday = SATURDAY;
}

unsigned rtc_weekday(const Rtc *rtc, Time now) {
    return (unsigned)(rtc_time(rtc, now) / RTC_DAY + rtc->first_weekday) % 7;
}

void rtc_set_weekday(Rtc *rtc, Time now, unsigned weekday) {
    rtc->first_weekday = (u8)((rtc->first_weekday + weekday + 7 - rtc_weekday(rtc, now)) % 7);
}

void rtc_set_status(Rtc *rtc, u8 status) {
    rtc->status = status & STATUS_WRITABLE;
}

/* HOUR_PM is set in 24-hour mode too. */
static u8 hour_to_bcd(const Rtc *rtc, unsigned hour) {
    unsigned shown = rtc->status & STATUS_24_HOURS ? hour : hour % 12;
    return (u8)(to_bcd(shown) | (hour >= 12 ? HOUR_PM : 0));
}

static unsigned hour_from_bcd(const Rtc *rtc, u8 bcd) {
    u8 digits = bcd & (u8)~HOUR_PM;
    if (rtc->status & STATUS_24_HOURS)
        return from_bcd(digits, 0, 23);
    return from_bcd(digits, 0, 11) + (bcd & HOUR_PM ? 12 : 0);
}

static void time_to_buffer(Rtc *rtc, Time now) {
    Time time = rtc_time(rtc, now);
    unsigned days = (unsigned)(time / RTC_DAY);
    unsigned seconds = (unsigned)(time % RTC_DAY / GBA_CYCLES_PER_SECOND);
    unsigned year = days * 4 / days_before_year(4), month = 1;
    for (days -= days_before_year(year); days >= days_in_month(year, month); month++)
        days -= days_in_month(year, month);

    rtc->buffer[YEAR] = to_bcd(year);
    rtc->buffer[MONTH] = to_bcd(month);
    rtc->buffer[DAY] = to_bcd(days + 1);
    rtc->buffer[WEEKDAY] = (u8)rtc_weekday(rtc, now);
    rtc->buffer[HOUR] = hour_to_bcd(rtc, seconds / 3600);
    rtc->buffer[MINUTE] = to_bcd(seconds / 60 % 60);
    rtc->buffer[SECOND] = to_bcd(seconds % 60);
}

static void time_from_buffer(Rtc *rtc, Time now) {
    const u8 *bcd = rtc->buffer;
    unsigned year = from_bcd(bcd[YEAR], 0, 99), month = from_bcd(bcd[MONTH], 1, 12);
    unsigned days = days_before_year(year) + from_bcd(bcd[DAY], 1, 31) - 1;
    while (--month)
        days += days_in_month(year, month);
    Time seconds = hour_from_bcd(rtc, bcd[HOUR]) * 3600 + from_bcd(bcd[MINUTE], 0, 59) * 60 +
                   from_bcd(bcd[SECOND], 0, 59);
    rtc_set_time(rtc, now, days * RTC_DAY + seconds * GBA_CYCLES_PER_SECOND);
    rtc_set_weekday(rtc, now, from_bcd(bcd[WEEKDAY], 0, 6));
}

/* ---- The serial bus, as CasualPokePlayer's gba-rtc-test finds it ---- */

static bool is_command(u8 command) {
    return bits(command, 4, 4) == COMMAND_PREFIX;
}

static unsigned command_register(u8 command) {
    return bits(command, 1, 3);
}

/* Every register ends where the buffer does. */
static unsigned register_bits(u8 command) {
    switch (command_register(command)) {
    case REGISTER_STATUS: return 8;
    case REGISTER_DATE_TIME: return 8 * RTC_DATE_TIME_SIZE;
    case REGISTER_TIME: return 8 * (RTC_DATE_TIME_SIZE - HOUR);
    default: return 0;
    }
}

static void begin_command(Gba *gba) {
    Rtc *rtc = &gba->hw.cart.rtc;
    gba->hw.cart.devices |= GBA_DEVICE_CLOCK;
    rtc->output = true;
    switch (command_register(rtc->command)) {
    case REGISTER_RESET:
        rtc->status = 0;
        rtc_set_time(rtc, gba->hw.now, 0);
        rtc_set_weekday(rtc, gba->hw.now, 0);
        break;
    case REGISTER_STATUS: rtc->buffer[RTC_DATE_TIME_SIZE - 1] = rtc->status; break;
    case REGISTER_DATE_TIME:
    case REGISTER_TIME: time_to_buffer(rtc, gba->hw.now); break;
    case REGISTER_IRQ: irq_raise(gba, IRQ_CARTRIDGE); break;
    }
}

static void finish_write(Rtc *rtc, Time now) {
    if (command_register(rtc->command) == REGISTER_STATUS)
        rtc_set_status(rtc, rtc->buffer[RTC_DATE_TIME_SIZE - 1]);
    else
        time_from_buffer(rtc, now);
}

/* How many of the register's bits have travelled. */
static unsigned bits_done(const Rtc *rtc) {
    return rtc->position - COMMAND_BITS;
}

/* Where in the buffer the register's nth bit is. */
static unsigned buffer_position(const Rtc *rtc, unsigned n) {
    return 8 * RTC_DATE_TIME_SIZE - register_bits(rtc->command) + n;
}

static bool is_sending(const Rtc *rtc) {
    return rtc->position >= COMMAND_BITS && rtc->command & COMMAND_READ &&
           register_bits(rtc->command);
}

bool rtc_data_pin(const Rtc *rtc) {
    return !is_sending(rtc) || rtc->output;
}

/* A read goes round the register for ever. Each bit comes back in from the data line, so one that
 * the GBA pulled low is a zero on the next round. */
static void send_bit(Rtc *rtc, bool pulled_low) {
    unsigned done = bits_done(rtc);
    if (done && pulled_low) {
        unsigned last = buffer_position(rtc, done - 1);
        rtc->buffer[last / 8] &= (u8) ~(1u << last % 8);
    }
    unsigned at = buffer_position(rtc, done % register_bits(rtc->command));
    rtc->output = (u8)bits(rtc->buffer[at / 8], at % 8, 1);
}

/* Bits past the register's end go on shifting through its last byte, which is taken again whenever
 * it is full. The status is also taken one bit later. */
static void receive_bit(Rtc *rtc, Time now, bool bit) {
    unsigned size = register_bits(rtc->command);
    bool starts_over = bits_done(rtc) == size;
    if (starts_over)
        rtc->position -= 8;
    u8 *byte = &rtc->buffer[buffer_position(rtc, bits_done(rtc)) / 8];
    *byte = (u8)(*byte >> 1 | bit << 7);
    rtc->position++;
    if (bits_done(rtc) == size ||
        (starts_over && command_register(rtc->command) == REGISTER_STATUS))
        finish_write(rtc, now);
}

static void deselect(Rtc *rtc) {
    rtc->command = rtc->position = rtc->output = 0;
}

static void clock_rose(Gba *gba, bool bit) {
    Rtc *rtc = &gba->hw.cart.rtc;
    if (rtc->position < COMMAND_BITS) {
        rtc->command = (u8)(rtc->command << 1 | bit);
        if (++rtc->position < COMMAND_BITS)
            return;
        if (is_command(rtc->command))
            begin_command(gba);
        else
            deselect(rtc); /* and wait for another byte */
    } else if (is_sending(rtc)) {
        rtc->position = (u8)(COMMAND_BITS + bits_done(rtc) % register_bits(rtc->command) + 1);
    } else if (register_bits(rtc->command)) {
        receive_bit(rtc, gba->hw.now, bit);
    }
}

void rtc_pins_changed(Gba *gba, unsigned before, unsigned pins) {
    Rtc *rtc = &gba->hw.cart.rtc;
    if (!(before & pins & PIN_RTC_SELECT))
        deselect(rtc);
    else if (pins & ~before & PIN_RTC_CLOCK)
        clock_rose(gba, before & PIN_RTC_DATA); /* the level that was set up before the edge */
    else if (before & ~pins & PIN_RTC_CLOCK && is_sending(rtc))
        send_bit(rtc, gba->hw.cart.gpio.direction & ~(before & pins) & PIN_RTC_DATA);
}

void rtc_init(Rtc *rtc) {
    /* Noon on 2010-01-01: daylight, and past the first years, which Pokemon Ruby miscounts. */
    rtc_set_time(rtc, 0, days_before_year(10) * RTC_DAY + RTC_DAY / 2);
    rtc->status = STATUS_24_HOURS;
}

void rtc_power_cycle(Rtc *rtc, Time now) {
    rtc->origin = rtc_time(rtc, now);
    deselect(rtc);
}

void rtc_walk(StateWalk *walk, Rtc *rtc) {
    walk_enter(walk, "rtc", -1);
    WALK(walk, "origin", rtc->origin);
    if (walk_includes_output(walk))
        WALK(walk, "lag", rtc->lag);
    WALK(walk, "first_weekday", rtc->first_weekday);
    WALK(walk, "status", rtc->status);
    WALK(walk, "command", rtc->command);
    WALK(walk, "position", rtc->position);
    WALK_ARRAY(walk, "buffer", rtc->buffer);
    WALK(walk, "output", rtc->output);
    walk_require(walk, rtc->origin >= 0 && rtc->origin < RTC_CENTURY, "origin");
    walk_require(walk, rtc->position <= COMMAND_BITS + register_bits(rtc->command), "position");
    walk_leave(walk);
}
