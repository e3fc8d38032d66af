/* Which save chip the cartridge has.
 *
 * No header field says so. The type is a guess until the game code, an ID string, the host or the
 * guest's accesses leave only one possible. */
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

enum { SAVE_ERASED = 0xFF };

typedef struct {
    u8 type;        /* GbaSaveType: how the chip behaves for now */
    u8 possible;    /* SAVES_*, which include `type` */
    u8 detected_by; /* GbaDetectedBy */
} SaveChip;

static inline bool save_is(const SaveChip *chip, unsigned types) {
    return types >> chip->type & 1;
}

u32 save_size(GbaSaveType type);
/* Rules out all but `types`. Does nothing if none of them is possible. */
void save_narrow(Gba *gba, unsigned types, GbaDetectedBy reason);

#endif
