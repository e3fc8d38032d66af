/* Which save chip the cartridge has.
 *
 * No header field says so. The type is a guess until the game code, an ID string, the host or the
 * guest's accesses leave only one possible. What the ROM says is a guess too: a patch for flash
 * carts rewrites the save code for SRAM and leaves the rest. So the guest's first accesses can
 * overrule it, and no change of type forgets a byte. */
#ifndef CORE_CART_SAVE_H
#define CORE_CART_SAVE_H

#include "core/base.h"

/* Sets of types. */
enum {
    SAVES_NONE = 1 << GBA_SAVE_NONE,
    SAVES_SRAM = 1 << GBA_SAVE_SRAM,
    SAVES_FLASH64 = 1 << GBA_SAVE_FLASH64,
    SAVES_FLASH128 = 1 << GBA_SAVE_FLASH128,
    SAVES_EEPROM512 = 1 << GBA_SAVE_EEPROM512,
    SAVES_EEPROM8K = 1 << GBA_SAVE_EEPROM8K,
    SAVES_FLASH = SAVES_FLASH64 | SAVES_FLASH128,
    SAVES_EEPROM = SAVES_EEPROM512 | SAVES_EEPROM8K,
    SAVES_ANY = (1 << GBA_SAVE_TYPES) - 1,
};

enum {
    SAVE_ERASED = 0xFF,
    SAVE_BUS_SIZE = 0x10000,
    /* The largest chip, and a copy of what plain writes can reach of it. */
    SAVE_LIMIT = 0x20000 + SAVE_BUS_SIZE,
};

typedef struct {
    u8 type;        /* GbaSaveType: how the chip behaves for now */
    u8 possible;    /* SAVES_*, which include `type` */
    u8 detected_by; /* GbaDetectedBy */
    u8 named;       /* SAVES_*: what the ROM names, for as long as an access can overrule that */
    u8 set_aside;   /* GbaSaveType: the named chip, while the guest writes as to SRAM instead */
    u32 kept;       /* bytes of hw.save that are in use, if that is more than the chip has */
} SaveChip;

static inline bool save_is(const SaveChip *chip, unsigned types) {
    return types >> chip->type & 1;
}

u32 save_size(GbaSaveType type);
/* For checking a state. */
bool save_set_aside_is_sound(const SaveChip *chip);
/* Rules out all but `types`. Does nothing if none of them is possible. */
void save_narrow(Gba *gba, unsigned types, GbaDetectedBy reason);
/* Makes the chip a `type` for now, if that is possible, and rules nothing out. */
void save_prefer(Gba *gba, GbaSaveType type);
/* The guest is about to write a byte that is no part of a flash command. */
void save_notice_plain_write(Gba *gba);
/* The guest addresses the chip in a way that only `types` understand. */
void save_notice_command(Gba *gba, unsigned types, bool writes);

#endif
