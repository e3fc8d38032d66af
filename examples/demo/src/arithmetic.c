#include "arithmetic.h"

#include "assets.h"

enum { SINE_BITS = 12, QUARTER_TURN = 64 };

u32 random_state;

SCRIPTABLE u32 random_next(void) {
    random_state = random_state * 1664525 + 1013904223;
    return random_state >> 16;
}

SCRIPTABLE int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

int wave(int angle, int amplitude) {
    return sine_table[(u8)angle] * amplitude >> SINE_BITS;
}

Matrix rotation(int angle, int zoom) {
    int step = ONE * ONE / zoom;
    int sine = wave(angle, step), cosine = wave(angle + QUARTER_TURN, step);
    return (Matrix){cosine, sine, -sine, cosine};
}

char *format_number(char *text, u32 value, int digits) {
    if (value >= 10 || digits > 1)
        text = format_number(text, value / 10, digits - 1);
    *text++ = '0' + value % 10;
    *text = 0;
    return text;
}
