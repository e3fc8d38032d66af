/* The buttons and their interrupt. */
#ifndef CORE_SYSTEM_KEYPAD_H
#define CORE_SYSTEM_KEYPAD_H

#include "core/base.h"
#include "core/state/walk.h"

enum { ALL_BUTTONS = 0x3FF };

typedef struct {
    u16 pressed;
    u8 was_read;  /* during this frame */
    u8 lagged;    /* not during the last */
    u16 last_met; /* KEYCNT, if the buttons that are held now have interrupted through it */
} Keypad;

static inline u16 keypad_read(Keypad *keypad) {
    keypad->was_read = true;
    return keypad->pressed ^ ALL_BUTTONS;
}

/* KEYCNT's condition, whether or not it may interrupt. */
bool keypad_meets_condition(const Gba *gba);
/* Call when the buttons or KEYCNT have changed. */
void keypad_check_irq(Gba *gba);
void keypad_end_frame(Keypad *keypad);
void keypad_walk(StateWalk *walk, Keypad *keypad);

#endif
