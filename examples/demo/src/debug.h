/* Prints to the emulator's log, by mGBA's convention. A console ignores it. */
#pragma once

#include "hardware.h"

typedef enum { LOG_WARNING = 2, LOG_INFO = 3 } LogLevel;

void debug_print(LogLevel level, const char *text, const char *more);
void debug_print_number(LogLevel level, const char *text, u32 number);
