/* The battery save: "GLOW", then the best score in four bytes, lowest first. */
#pragma once

#include "hardware.h"

extern u32 best_score;

void load_best_score(void);
void save_best_score(void);
