/* GBATEK, "GBA Keypad Input". */
#include "core/machine.h"

enum { KEYCNT_IRQ = 1 << 14, KEYCNT_NEEDS_ALL = 1 << 15 };

void keypad_check_irq(Gba *gba) {
    unsigned control = IO(gba, KEYCNT), chosen = control & ALL_BUTTONS;
    unsigned held = gba->hw.keypad.pressed & chosen;
    if (control & KEYCNT_IRQ && (control & KEYCNT_NEEDS_ALL ? held == chosen : held != 0))
        irq_raise(gba, IRQ_KEYPAD);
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
    walk_require(walk, keypad->pressed <= ALL_BUTTONS, "pressed");
}
