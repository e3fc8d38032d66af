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

    /* While a chip erases, bit 7 reads as the inverse of what it will become and this one flips at
     * every read. Bit 5 stays clear: drivers take it for a failure. */
    STATUS_TOGGLE = 0x40,

    SECTOR_SIZE = 0x1000,
    /* Chips differ widely. These 2 ms are well inside the shortest timeout, SST's 40 ms. */
    ERASE_CYCLES = 0x8000,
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

u8 flash_read(Gba *gba, u32 offset) {
    Flash *flash = &gba->hw.cart.flash;
    if (gba->hw.now < flash->busy_until) {
        flash->toggle = !flash->toggle;
        return flash->toggle ? STATUS_TOGGLE : 0;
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
    debug_on_save_write(gba);
}

/* A byte is ready at once: programs such as jsmolka's flash tests read it back without polling. */
static void program(Gba *gba, u32 offset, u8 value) {
    current_bank(gba)[offset] &= value; /* only an erase sets bits */
    debug_on_save_write(gba);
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
    flash->unlocked = 0;

    if (flash->command == COMMAND_PROGRAM) {
        flash->command = 0;
        program(gba, offset, value);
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
    walk_require(walk, flash->busy_until >= 0 && flash->busy_until - ERASE_CYCLES <= now,
                 "busy_until");
    walk_leave(walk);
}
