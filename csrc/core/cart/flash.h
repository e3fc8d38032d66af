/* Flash memory of 64 or 128 KiB (GBATEK, "GBA Cart Backup Flash ROM"). */
#ifndef CORE_CART_FLASH_H
#define CORE_CART_FLASH_H

#include "core/base.h"
#include "core/state/walk.h"

enum { FLASH_BANK_SIZE = 0x10000 };

typedef struct {
    Time busy_until; /* when the erase or programming in progress ends */
    u8 unlocked;     /* how many of the two writes that precede a command were seen */
    u8 command;      /* the one that awaits its second part, or 0 */
    u8 shows_id;
    u8 bank;
    u8 toggle;
    u8 programs;   /* what keeps it busy is no erase */
    u8 last_byte;  /* that was programmed */
    u16 page_next; /* where the next byte of a page would go, or 0 */
} Flash;

/* Whether a write is one with which flash drivers begin. */
bool flash_is_addressed(u32 offset, u8 value);
/* Follows writes that go to SRAM. True at the second key, which flash_write then expects again. */
bool flash_sees_both_keys(Flash *flash, u32 offset, u8 value);
/* The guest is about to send a command, which tells that the chip is flash. */
void flash_notice_command(Gba *gba);
/* `offset` is below FLASH_BANK_SIZE. */
u8 flash_read(Gba *gba, u32 offset);
void flash_write(Gba *gba, u32 offset, u8 value);
void flash_walk(StateWalk *walk, Flash *flash, Time now);

#endif
