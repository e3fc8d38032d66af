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
    LAST_POSITION = COMMAND_BITS + 8 * RTC_DATE_TIME_SIZE,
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

/* The real chip sets HOUR_PM in 24-hour mode too. Games mask it off; it is left out here, as in
 * mGBA, because homebrew that was written on emulators does not. */
static u8 hour_to_bcd(const Rtc *rtc, unsigned hour) {
    if (rtc->status & STATUS_24_HOURS)
        return to_bcd(hour);
    return (u8)(to_bcd(hour % 12) | (hour >= 12 ? HOUR_PM : 0));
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

/* ---- The serial bus ---- */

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

/* Which bit of the buffer travels next; past its end once the register is done. */
static unsigned buffer_position(const Rtc *rtc) {
    return 8 * RTC_DATE_TIME_SIZE - register_bits(rtc->command) + rtc->position - COMMAND_BITS;
}

static void clock_fell(Rtc *rtc) {
    if (rtc->position < COMMAND_BITS || !is_command(rtc->command) || !(rtc->command & COMMAND_READ))
        return;
    unsigned at = buffer_position(rtc);
    rtc->output = at >= 8 * RTC_DATE_TIME_SIZE || bits(rtc->buffer[at / 8], at % 8, 1);
}

static void clock_rose(Gba *gba, bool bit) {
    Rtc *rtc = &gba->hw.cart.rtc;
    if (rtc->position < COMMAND_BITS) {
        rtc->command = (u8)(rtc->command << 1 | bit);
        if (++rtc->position == COMMAND_BITS && is_command(rtc->command))
            begin_command(gba);
        return;
    }
    unsigned at = buffer_position(rtc);
    if (!is_command(rtc->command) || at >= 8 * RTC_DATE_TIME_SIZE)
        return;
    rtc->position++;
    if (rtc->command & COMMAND_READ)
        return;
    rtc->buffer[at / 8] = (u8)merge_bits(rtc->buffer[at / 8], (u32)bit << at % 8, 1u << at % 8);
    if (at + 1 == 8 * RTC_DATE_TIME_SIZE)
        finish_write(rtc, gba->hw.now);
}

static void deselect(Rtc *rtc) {
    rtc->command = rtc->position = rtc->output = 0;
}

void rtc_pins_changed(Gba *gba, unsigned before, unsigned pins) {
    if (!(before & pins & PIN_RTC_SELECT))
        deselect(&gba->hw.cart.rtc);
    else if (pins & ~before & PIN_RTC_CLOCK)
        clock_rose(gba, before & PIN_RTC_DATA); /* the level that was set up before the edge */
    else if (before & ~pins & PIN_RTC_CLOCK)
        clock_fell(&gba->hw.cart.rtc);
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
    walk_require(walk, rtc->position <= LAST_POSITION, "position");
    walk_leave(walk);
}
