/* Small sums. An angle has 256 steps to a turn. */
#pragma once

#include "hardware.h"

enum { ONE = 256 }; /* in the 8.8 fixed point of matrices */

extern u32 random_state;

/* Steps random_state and returns its top 16 bits. */
u32 random_next(void);
int clamp(int value, int low, int high);
/* amplitude * sin(angle) */
int wave(int angle, int amplitude);
/* The matrix that shows a picture turned clockwise and magnified by zoom / ONE. */
Matrix rotation(int angle, int zoom);
/* Writes at least `digits` decimal digits and a terminator; returns the terminator's place. */
char *format_number(char *text, u32 value, int digits);
