#include "debug.h"

#include "arithmetic.h"

#define DEBUG_TEXT ((volatile char *)0x04FFF600)
#define DEBUG_FLAGS IO16(0xFFF700)
#define DEBUG_ENABLE IO16(0xFFF780)

enum { DEBUG_KEY = 0xC0DE, DEBUG_SEND = 0x100 };

SCRIPTABLE void debug_print(LogLevel level, const char *text, const char *more) {
    DEBUG_ENABLE = DEBUG_KEY;
    volatile char *out = DEBUG_TEXT;
    while (*text)
        *out++ = *text++;
    while (*more)
        *out++ = *more++;
    *out = 0;
    DEBUG_FLAGS = DEBUG_SEND | level;
}

void debug_print_number(LogLevel level, const char *text, u32 number) {
    char digits[11];
    format_number(digits, number, 1);
    debug_print(level, text, digits);
}
