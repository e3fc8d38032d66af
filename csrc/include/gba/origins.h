/* Part of gba.h: where each byte of RAM and video memory came from. Tracking changes no digest. */
#ifndef GBA_ORIGINS_H
#define GBA_ORIGINS_H

typedef enum {
    GBA_ORIGIN_UNKNOWN,
    GBA_ORIGIN_COMPUTED,
    GBA_ORIGIN_DEVICE, /* a register, the save chip, the BIOS or the open bus */
    GBA_ORIGIN_ROM,
} GbaOriginKind;

/* Tracking lasts until each beginning has had its end. False when memory runs out. */
bool gba_origins_begin(Gba *gba);
void gba_origins_end(Gba *gba);
bool gba_origins_are_tracked(Gba *gba);

/* The origins of `size` bytes. The caller frees the cells, also on false: out of memory. The
 * tables are:
 *   the bytes: last hop << 32 | base, GbaOriginKind << 16 | the bits that it is true of << 8 |
 * value the hops, from 1: parent, distance from the base, pc, caller, frame, beginning, r0 of the
 * BIOS call, GBA_SOURCE_*, the BIOS call or 255, whether hops before it were dropped The base of a
 * byte of the ROM is its address there. Other bytes begin at the instruction or the device in their
 * first hop's beginning or, without a hop, in their base. */
bool gba_origins_read(Gba *gba, uint32_t address, uint32_t size, GbaTable tables[2]);

/* Loading a state forgets all origins, and which bytes were never written. To keep both across a
 * lookahead, call these before it and after its state is loaded again, with how many others it lies
 * within. If memory runs out, they are forgotten after all. */
void gba_shadows_set_aside(Gba *gba, unsigned depth);
void gba_shadows_take_back(Gba *gba, unsigned depth);

/* The host has written these bytes. Without this call, it is noticed only where they changed. */
void gba_note_host_write(Gba *gba, uint32_t address, uint32_t size);

#endif
