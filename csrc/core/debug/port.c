/* The registers that only emulators have: mGBA's print port, and that of our own BIOS. */
#include "core/debug/watch.h"

#include <stdio.h>

enum {
    MGBA_TEXT = 0x04FFF600,
    MGBA_FLAGS = 0x04FFF700,
    MGBA_ENABLE = 0x04FFF780,
    /* The built-in BIOS stores here the number of a call that it does not implement. */
    BIOS_MISSING_CALL = 0x04FFF7F0,
    /* It reads here whether to cut an LZ77 match short. */
    BIOS_LENIENCY = 0x04FFF7F4,

    MGBA_ENABLE_REQUEST = 0xC0DE,
    MGBA_ENABLE_REPLY = 0x1DEA,
    MGBA_FLAGS_LEVEL = 0x7,
    MGBA_FLAGS_SEND = 0x100,
};

/* A state that continues on an older built-in BIOS may lack calls that do exist. */
static void warn_of_missing_call(Gba *gba, unsigned number) {
    char text[GBA_LOG_WIDTH];
    snprintf(text, sizeof text, "BIOS call 0x%02X does not exist in the built-in BIOS", number);
    log_print(gba, GBA_LOG_WARNING, text, sizeof text);
}

static void mgba_write_flags(Gba *gba, u32 flags) {
    DebugPort *port = &gba->hw.debug_port;
    if (!port->enabled || !(flags & MGBA_FLAGS_SEND))
        return;
    GbaLogLevel level = MIN(flags & MGBA_FLAGS_LEVEL, GBA_LOG_DEBUG);
    log_print(gba, level, port->mgba_text, sizeof port->mgba_text);
    memset(port->mgba_text, 0, sizeof port->mgba_text);
}

bool debug_port_read(Gba *gba, u32 address, u16 *value) {
    if (address == MGBA_ENABLE && gba->hw.debug_port.enabled) {
        *value = MGBA_ENABLE_REPLY;
        return true;
    }
    if (address == BIOS_LENIENCY && gba->hw.cart.lenient) {
        *value = 1;
        return true;
    }
    return nocash_read(gba, address, value);
}

void debug_port_write(Gba *gba, u32 address, u32 value, unsigned size) {
    DebugPort *port = &gba->hw.debug_port;
    address &= ~(size - 1);
    if (address - MGBA_TEXT < sizeof port->mgba_text)
        store_sized(&port->mgba_text[address - MGBA_TEXT], value, size);
    else if (address == MGBA_FLAGS && size > 1)
        mgba_write_flags(gba, value);
    else if (address == MGBA_ENABLE && size > 1)
        port->enabled = (u16)value == MGBA_ENABLE_REQUEST;
    else if (address == BIOS_MISSING_CALL && (u8)value == SWI_AGB_PRINT)
        agb_print_flush(gba);
    else if (address == BIOS_MISSING_CALL)
        warn_of_missing_call(gba, (u8)value);
    else
        nocash_write(gba, address, value);
}

static bool is_time(Time time) {
    return time >= 0 && time < NEVER;
}

void debug_port_walk(StateWalk *walk, DebugPort *port) {
    WALK(walk, "enabled", port->enabled);
    WALK(walk, "agb_print_present", port->agb_print.present);
    WALK_ARRAY(walk, "agb_print_block", port->agb_print.block);
    WALK(walk, "agb_print_text", port->agb_print.text);
    if (!walk_includes_output(walk))
        return;
    WALK_ARRAY(walk, "mgba_text", port->mgba_text);
    WALK_ARRAY(walk, "nocash_text", port->nocash_text);
    WALK(walk, "nocash_length", port->nocash_length);
    WALK(walk, "stopwatch", port->stopwatch);
    WALK(walk, "save_settles_at", port->save_settles_at);
    WALK(walk, "breakpoint_at", port->breakpoint_at);
    WALK(walk, "breakpoint", port->breakpoint);
    walk_require(walk, port->nocash_length <= GBA_LOG_WIDTH, "nocash_length");
    walk_require(walk, is_time(port->stopwatch), "stopwatch");
    walk_require(walk, is_time(port->save_settles_at), "save_settles_at");
}
