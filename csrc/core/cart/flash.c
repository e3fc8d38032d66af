#include "core/cart/flash.h"

#include "core/machine.h"

enum {
    COMMAND_ADDRESS = 0x5555,
    SECOND_KEY_ADDRESS = 0x2AAA,
    FIRST_KEY = 0xAA,
    SECOND_KEY = 0x55,

    COMMAND_ERASE_CHIP = 0x10,
    COMMAND_ERASE_SECTOR = 0x30,
    COMMAND_PREPARE_ERASE = 0x80,
    COMMAND_SHOW_ID = 0x90,
    COMMAND_PROGRAM = 0xA0,
    COMMAND_SELECT_BANK = 0xB0,
    COMMAND_RESET = 0xF0,

    ID_PANASONIC_64K = 0x1B32,
    ID_SANYO_128K = 0x1362,

    /* While a chip is busy, bit 7 reads as the inverse of what it will become and this one flips at
     * every read. Bit 5 stays clear: drivers take it for a failure. */
    STATUS_TOGGLE = 0x40,
    STATUS_INVERSE = 0x80,

    SECTOR_SIZE = 0x1000,
    /* Chips differ widely. These 2 ms are well inside the shortest timeout, SST's 40 ms. */
    ERASE_CYCLES = 0x8000,
    PROGRAM_CYCLES = 336, /* 20 microseconds, the one time that GBATEK gives */
    PAGE_SIZE = 128,      /* of Atmel's chip */
};

static u8 *current_bank(Gba *gba) {
    return gba->hw.save + gba->hw.cart.flash.bank * FLASH_BANK_SIZE;
}

static bool has_banks(const Cart *cart) {
    return cart->chip.type == GBA_SAVE_FLASH128;
}

bool flash_is_addressed(u32 offset, u8 value) {
    return offset == COMMAND_ADDRESS && (value == FIRST_KEY || value == COMMAND_RESET);
}

bool flash_sees_both_keys(Flash *flash, u32 offset, u8 value) {
    if (flash->unlocked == 1 && offset == SECOND_KEY_ADDRESS && value == SECOND_KEY)
        return true;
    flash->unlocked = offset == COMMAND_ADDRESS && value == FIRST_KEY;
    return false;
}

void flash_notice_command(Gba *gba) {
    SaveChip *chip = &gba->hw.cart.chip;
    bool first = !save_is(chip, SAVES_FLASH);
    save_notice_command(gba, SAVES_FLASH, true);
    /* A driver checks the chip's ID before it selects a bank, and refuses one of the wrong size. */
    if (first && save_is(chip, SAVES_FLASH) && cart_driver_knows_flash128(gba))
        save_prefer(gba, GBA_SAVE_FLASH128);
}

/* On a console only code in RAM can read flash (GBATEK), and drivers poll from there. A program
 * that reads from ROM was made for emulators, and expects a programmed byte at once. */
static bool is_busy(const Gba *gba) {
    const Flash *flash = &gba->hw.cart.flash;
    return gba->hw.now < flash->busy_until && !(flash->programs && gba->hw.cpu.r[PC] >= ROM_BASE);
}

u8 flash_read(Gba *gba, u32 offset) {
    Flash *flash = &gba->hw.cart.flash;
    flash->page_next = 0;
    if (is_busy(gba)) {
        flash->toggle = !flash->toggle;
        u8 result = flash->programs ? flash->last_byte : SAVE_ERASED;
        return (u8)((~result & STATUS_INVERSE) | (flash->toggle ? STATUS_TOGGLE : 0));
    }
    if (flash->shows_id && offset < 2) {
        u32 id = has_banks(&gba->hw.cart) ? ID_SANYO_128K : ID_PANASONIC_64K;
        return (u8)bits(id, 8 * offset, 8);
    }
    return current_bank(gba)[offset];
}

static void erase(Gba *gba, u8 *start, u32 size) {
    memset(start, SAVE_ERASED, size);
    gba->hw.cart.flash.busy_until = gba->hw.now + ERASE_CYCLES;
    gba->hw.cart.flash.programs = false;
    debug_on_save_write(gba);
}

static void program(Gba *gba, u32 offset, u8 value) {
    Flash *flash = &gba->hw.cart.flash;
    current_bank(gba)[offset] &= value; /* only an erase sets bits */
    flash->last_byte = value;
    flash->programs = true;
    flash->busy_until = gba->hw.now + PROGRAM_CYCLES;
    debug_on_save_write(gba);
}

/* Atmel's chip takes a whole page after one command, and erases it by itself. The second byte shows
 * that the driver was written for it. */
static void continue_page(Gba *gba, u32 offset, u8 value) {
    Flash *flash = &gba->hw.cart.flash;
    if (offset % PAGE_SIZE == 1) {
        u8 *page = current_bank(gba) + offset - 1;
        memset(page, SAVE_ERASED, PAGE_SIZE);
        page[0] = flash->last_byte;
    }
    program(gba, offset, value);
    if ((offset + 1) % PAGE_SIZE)
        flash->page_next = (u16)(offset + 1);
}

static void select_bank(Gba *gba, u8 bank) {
    if (bank)
        save_narrow(gba, SAVES_FLASH128, GBA_DETECTED_BY_ACCESS);
    if (has_banks(&gba->hw.cart))
        gba->hw.cart.flash.bank = bank;
}

static void run_command(Gba *gba, u32 offset, u8 command) {
    Flash *flash = &gba->hw.cart.flash;
    bool may_erase = flash->command == COMMAND_PREPARE_ERASE;
    flash->command = 0;
    /* A driver that did not wait for an erase is forgiven, as it is in other emulators. */
    flash->busy_until = 0;

    if (may_erase && command == COMMAND_ERASE_SECTOR)
        erase(gba, current_bank(gba) + offset / SECTOR_SIZE * SECTOR_SIZE, SECTOR_SIZE);
    else if (offset != COMMAND_ADDRESS)
        return;
    else if (may_erase && command == COMMAND_ERASE_CHIP)
        erase(gba, gba->hw.save, cart_save_size(&gba->hw.cart));
    else if (command == COMMAND_SHOW_ID)
        flash->shows_id = true;
    else
        flash->command = command;
}

void flash_write(Gba *gba, u32 offset, u8 value) {
    Flash *flash = &gba->hw.cart.flash;
    u8 unlocked = flash->unlocked;
    u16 page_next = flash->page_next;
    flash->unlocked = 0;
    flash->page_next = 0;

    if (flash->command == COMMAND_PROGRAM) {
        flash->command = 0;
        program(gba, offset, value);
        if (offset % PAGE_SIZE == 0 && !has_banks(&gba->hw.cart))
            flash->page_next = (u16)(offset + 1);
    } else if (page_next && offset == page_next) {
        continue_page(gba, offset, value);
    } else if (flash->command == COMMAND_SELECT_BANK) {
        flash->command = 0;
        if (offset == 0)
            select_bank(gba, value & 1);
    } else if (value == COMMAND_RESET) { /* with or without the keys */
        *flash = (Flash){.bank = flash->bank};
    } else if (unlocked == 2) {
        run_command(gba, offset, value);
    } else if (offset == COMMAND_ADDRESS && value == FIRST_KEY) {
        flash->unlocked = 1;
    } else if (unlocked == 1 && offset == SECOND_KEY_ADDRESS && value == SECOND_KEY) {
        flash->unlocked = 2;
    }
}

void flash_walk(StateWalk *walk, Flash *flash, Time now) {
    walk_enter(walk, "flash", -1);
    WALK(walk, "busy_until", flash->busy_until);
    WALK(walk, "unlocked", flash->unlocked);
    WALK(walk, "command", flash->command);
    WALK(walk, "shows_id", flash->shows_id);
    WALK(walk, "bank", flash->bank);
    WALK(walk, "toggle", flash->toggle);
    WALK(walk, "programs", flash->programs);
    WALK(walk, "last_byte", flash->last_byte);
    WALK(walk, "page_next", flash->page_next);
    walk_require(walk, flash->busy_until >= 0 && flash->busy_until - ERASE_CYCLES <= now,
                 "busy_until");
    walk_leave(walk);
}
