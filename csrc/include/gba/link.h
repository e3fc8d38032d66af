/* The link cable, which runs two to four machines in turns. docs/link.md describes its timing. */
#ifndef GBA_LINK_H
#define GBA_LINK_H

#include "gba.h"

enum { GBA_CABLE_PLUGS = 4 };

/* A cable and its machines belong to one thread at a time. */
typedef struct GbaCable GbaCable;

/* Plugs in `count` different machines that have no cable; the first is the parent. They must
 * outlive it, and run only through it. NULL when memory runs out. */
GbaCable *gba_cable_new(Gba *const *machines, unsigned count);
/* Pulls the cable. A transfer in progress fails as it would on a console. */
void gba_cable_free(GbaCable *cable);
/* The machine's place on its cable, from 0; -1 without one. */
int gba_cable_position(const Gba *gba);

/* ---- Running ---- */

/* What gba_cable_run returns beside GBA_STOP_*. */
enum {
    GBA_STOP_LINK_FRAME = 1 << 8, /* all have come to where the parent's frame ended */
    GBA_STOP_TRANSFER = 1 << 9,   /* a transfer has been added to the log */
};

/* A machine that can run now: the parent if it can, and else the first such child. */
unsigned gba_cable_turn(const GbaCable *cable);
/* Runs a machine as gba_run does, to the end of its turn or for about `cycles`, which is above 0.
 * One that has to wait for another does not run. Neither the order of these calls nor where they
 * stop changes the future. */
unsigned gba_cable_run(GbaCable *cable, unsigned machine, uint64_t cycles, unsigned flags);
/* How often GBA_STOP_LINK_FRAME has happened. */
uint64_t gba_cable_frame_count(const GbaCable *cable);
/* The cycles that the machines have run on the cable, together. It names a point of a run. */
uint64_t gba_cable_progress(const GbaCable *cable);
/* Whether the machine's frames end when the parent's do. */
bool gba_cable_in_phase(const GbaCable *cable, unsigned machine);

/* ---- The log of transfers, which is in no state ---- */

typedef enum {
    GBA_TRANSFER_NORMAL_8,
    GBA_TRANSFER_NORMAL_32,
    GBA_TRANSFER_MULTIPLAYER,
    GBA_TRANSFER_UART,
} GbaTransferMode;

typedef struct {
    uint64_t cycle, frame; /* when it began, since the cable was plugged in */
    uint32_t duration;
    uint32_t sent[GBA_CABLE_PLUGS];
    uint8_t senders, receivers; /* a bit for each machine */
    uint8_t mode, starter;
    bool error;
} GbaTransfer;

enum { GBA_TRANSFER_LIMIT = 4096 };

/* How many have begun. */
uint64_t gba_cable_transfer_count(const GbaCable *cable);
/* NULL unless it is among the latest GBA_TRANSFER_LIMIT. */
const GbaTransfer *gba_cable_transfer(const GbaCable *cable, uint64_t number);

/* ---- States ---- */

/* With the machines' snapshots, these numbers decide the future (docs/formats.md). */
enum { GBA_CABLE_FIELDS = 6 + 4 * GBA_CABLE_PLUGS };

void gba_cable_save(const GbaCable *cable, int64_t fields[GBA_CABLE_FIELDS]);
/* Whether untrusted fields are safe to load into a cable of `count` machines. */
bool gba_cable_check(const int64_t fields[GBA_CABLE_FIELDS], unsigned count);
/* Call it with checked fields, after restoring the machines. It drops the transfers that lie in
 * the future from the log. */
void gba_cable_load(GbaCable *cable, const int64_t fields[GBA_CABLE_FIELDS]);

#endif
