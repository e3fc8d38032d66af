/* The cartridge: its ROM bus, save chip, clock and sensors. It schedules no event. */
#ifndef CORE_CART_CART_H
#define CORE_CART_CART_H

#include "core/base.h"
#include "core/cart/eeprom.h"
#include "core/cart/flash.h"
#include "core/cart/gpio.h"
#include "core/cart/rtc.h"
#include "core/cart/save.h"
#include "core/cart/sensors.h"
#include "core/state/walk.h"

enum {
    /* From here to the ROM's end, reads in 0x08000000-0x09FFFFFF may bypass cart_read_rom. */
    CART_PLAIN_START = 0x100,
    CART_GAME_CODE = 0xAC, /* in the header: four letters, of which the last is the region */
    CART_HEADER_SIZE = 0xC0,
    CART_CLASSIC_NES = 'F', /* the first letter of that series' game codes */
};

typedef struct {
    SaveChip chip;
    u8 devices; /* GBA_DEVICE_* */
    /* Pokemon hacks get two faults of the emulator that they were made on: the port drives its pins
     * whatever their direction, and LZ77 stops at the declared size. */
    u8 lenient;
    Flash flash;
    Eeprom eeprom;
    Gpio gpio;
    Rtc rtc;
    Sensors sensors;
} Cart;

/* A new cartridge, with an erased save chip of a type yet to be detected. */
void cart_init(Gba *gba);
/* A power cycle. hw.now is about to return to 0; the save and the clock carry on. */
void cart_reset(Gba *gba);

/* The halfword at an even address in 0x08000000-0x0DFFFFFF: ROM, GPIO, EEPROM or nothing. */
u16 cart_read_rom(Gba *gba, u32 address);
void cart_write_rom(Gba *gba, u32 address, u16 value);
/* The same without the devices, as opcodes are fetched. */
u16 cart_peek_rom(const Gba *gba, u32 address);
/* The byte bus at 0x0E000000-0x0FFFFFFF: SRAM, flash, tilt sensor or nothing. */
u8 cart_read_save(Gba *gba, u32 address);
void cart_write_save(Gba *gba, u32 address, u8 value);
/* DMA 3 was set to write `count` units at 0x0D000000 or above, which tells an EEPROM's size. */
void cart_notice_dma(Gba *gba, u32 destination, u32 count);

u32 cart_save_size(const Cart *cart);
/* How much of hw.save is in use: the chip, and what earlier guesses at it held. The rest is never
 * read. */
u32 cart_save_extent(const Cart *cart);
/* Whether the ROM's flash driver knows the chips of 128 KiB. It takes a pass over the ROM. */
bool cart_driver_knows_flash128(const Gba *gba);
/* Whether a ROM is one of Ruby, FireRed or Emerald, but not as it was sold. */
bool cart_is_pokemon_hack(const u8 *rom, size_t size);
/* What a debugger finds at an address of the byte bus. */
GbaLocation cart_locate_save(const Gba *gba, u32 address);

void cart_walk(StateWalk *walk, Cart *cart, u8 save[SAVE_LIMIT], Time now);

#endif
