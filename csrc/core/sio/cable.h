/* The link cable.
 *
 * Linked machines run in rounds. In each, every machine runs up to the same time, the meeting,
 * and sees the cable as it was at the last one. The meeting then carries pins and transfers across
 * (wires.c). So no machine's turn depends on another's, and all that decides the meetings' times is
 * in the state.
 *
 * The parent has the first turn, and calls the meeting as soon as it changes its port. What it does
 * therefore reaches the children at once. What a child does waits for the round's end, and rounds
 * are kept short whenever that could matter (cable.c). */
#ifndef CORE_SIO_CABLE_H
#define CORE_SIO_CABLE_H

#include "core/sio/port.h"
#include "gba/link.h"

struct Plug {
    GbaCable *cable;
    Gba *gba;
    Time reached; /* the cable's time at the end of the machine's last turn */
    Time origin;  /* the cable's time less the machine's */

    /* As of the last meeting. */
    u8 inputs;       /* the levels at which the others leave this port's pins */
    u8 others_ready; /* they are all in multiplayer mode */
    u8 signals;      /* this port's mode and pins, to tell when it changes them */
};

/* Times are the cable's: cycles since it was plugged in. */
struct GbaCable {
    Plug plugs[GBA_CABLE_PLUGS];
    unsigned count;

    Time met_at, meets_at;
    Time changed_at; /* the last meeting at which some port's signals had changed */
    Time busy_until; /* the end of the last round that began during a transfer */
    Time frame_end;  /* the parent's, until all have come there; else NEVER */
    u64 frame_count;

    u64 first_transfer, transfer_count; /* the log has those from the one up to the other */
    GbaTransfer transfers[GBA_TRANSFER_LIMIT];
};

/* `plug` may be NULL in these two. */
static inline bool plug_is_parent(const Plug *plug) {
    return plug && plug == plug->cable->plugs;
}
/* The port has done something that the others may notice. */
void plug_port_changed(Plug *plug);
/* A reset or a state has set the machine's time. */
void plug_machine_replaced(Plug *plug);

/* Holds the meeting at `met_at`: connects the transfers that have begun, and sets the inputs. */
void wires_carry(GbaCable *cable);
/* Only sets the inputs. */
void wires_set_inputs(GbaCable *cable);

#endif
