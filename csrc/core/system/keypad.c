/* GBATEK, "GBA Keypad Input". */
#include "core/machine.h"

enum { KEYCNT_IRQ = 1 << 14, KEYCNT_NEEDS_ALL = 1 << 15 };

bool keypad_meets_condition(const Gba *gba) {
    unsigned control = IO(gba, KEYCNT), chosen = control & ALL_BUTTONS;
    unsigned held = gba->hw.keypad.pressed & chosen;
    return control & KEYCNT_NEEDS_ALL ? held == chosen : held != 0;
}

/* Rewriting a condition on all buttons that was met already interrupts again only if that adds a
 * button (mGBA's keyirq test). */
void keypad_check_irq(Gba *gba) {
    Keypad *keypad = &gba->hw.keypad;
    unsigned control = IO(gba, KEYCNT);
    bool met = control & KEYCNT_IRQ && keypad_meets_condition(gba);
    if (met && (!(control & KEYCNT_NEEDS_ALL) || control & ~keypad->last_met))
        irq_raise(gba, IRQ_KEYPAD);
    keypad->last_met = (u16)(met ? control : 0);
}

void keypad_end_frame(Keypad *keypad) {
    keypad->lagged = !keypad->was_read;
    keypad->was_read = false;
}

void gba_set_buttons(Gba *gba, unsigned buttons) {
    buttons &= ALL_BUTTONS;
    if (buttons == gba->hw.keypad.pressed)
        return;
    gba->hw.keypad.pressed = (u16)buttons;
    gba->hw.keypad.last_met = 0;
    keypad_check_irq(gba);
}

unsigned gba_buttons(const Gba *gba) {
    return gba->hw.keypad.pressed;
}

bool gba_lagged(const Gba *gba) {
    return gba->hw.keypad.lagged;
}

void keypad_walk(StateWalk *walk, Keypad *keypad) {
    WALK(walk, "pressed", keypad->pressed);
    WALK(walk, "was_read", keypad->was_read);
    WALK(walk, "lagged", keypad->lagged);
    WALK(walk, "last_met", keypad->last_met);
    walk_require(walk, keypad->pressed <= ALL_BUTTONS, "pressed");
}
