/* Serial EEPROM of 512 bytes or 8 KiB (GBATEK, "GBA Cart Backup EEPROM"). */
#ifndef CORE_CART_EEPROM_H
#define CORE_CART_EEPROM_H

#include "core/base.h"
#include "core/state/walk.h"

typedef struct {
    Time busy_until;   /* when the write in progress ends */
    u64 data;          /* the block being received */
    u16 request;       /* two bits of command, then the address */
    u16 block;         /* the one being sent */
    u8 received;       /* bits of the request so far */
    u8 to_send;        /* bits of the reply still to be read */
    u8 address_bits;   /* of the last request that came by DMA, or 0 */
    u8 has_whole_area; /* the game has addressed it where a large ROM would answer */
} Eeprom;

/* A DMA of `count` bits is about to begin. Returns whether it is a request that the chip takes. */
bool eeprom_notice_transfer(Gba *gba, u32 count);
bool eeprom_read_bit(Gba *gba);
void eeprom_write_bit(Gba *gba, bool bit);
void eeprom_walk(StateWalk *walk, Eeprom *eeprom, Time now);

#endif
