/* The cartridge's two buses, and which of its parts answers where. */
#include "core/cart/cart.h"

#include "core/machine.h"

enum {
    SAVE_START = 0x0E000000,
    EEPROM_START = 0x0D000000,
    EEPROM_START_IN_LARGE_ROM = 0x0DFFFF00,
    LARGE_ROM_SIZE = 0x1000000,
    CLASSIC_NES_SIZE = 0x100000,
    CLASSIC_NES_MIRRORS = 4,
    NO_CHIP = 0xFF, /* the byte bus is pulled up */
};

void cart_init(Gba *gba) {
    Cart *cart = &gba->hw.cart;
    memset(cart, 0, sizeof *cart);
    cart->chip.possible = SAVES_ANY;
    cart->devices = GBA_DEVICE_CLOCK_ON_DEMAND;
    rtc_init(&cart->rtc);
    sensors_init(&cart->sensors);
}

void cart_reset(Gba *gba) {
    Cart *cart = &gba->hw.cart;
    cart->flash = (Flash){0};
    cart->eeprom = (Eeprom){0};
    cart->gpio = (Gpio){0};
    /* A clock that was never fitted has no time to keep: the machine is then as good as new. */
    rtc_power_cycle(&cart->rtc, cart->devices & GBA_DEVICE_CLOCK ? gba->hw.now : 0);
    sensors_power_cycle(&cart->sensors);
}

/* ---- The ROM bus ---- */

static bool in_eeprom_range(const Gba *gba, u32 address) {
    bool shares_area = gba->rom_size > LARGE_ROM_SIZE && !gba->hw.cart.eeprom.has_whole_area;
    u32 start = shares_area ? EEPROM_START_IN_LARGE_ROM : EEPROM_START;
    return address >= start && address < SAVE_START;
}

static bool eeprom_answers(const Gba *gba, u32 address) {
    return save_is(&gba->hw.cart.chip, SAVES_EEPROM) && in_eeprom_range(gba, address);
}

/* These games check that their ROM repeats, to detect emulators. */
static bool rom_repeats(const Gba *gba) {
    return gba->rom_size == CLASSIC_NES_SIZE && gba->rom[CART_GAME_CODE] == CART_CLASSIC_NES;
}

u16 cart_peek_rom(const Gba *gba, u32 address) {
    u32 offset = address % GBA_ROM_LIMIT;
    if (rom_repeats(gba) && offset < CLASSIC_NES_MIRRORS * CLASSIC_NES_SIZE)
        offset %= CLASSIC_NES_SIZE;
    if (offset + 1 < gba->rom_size)
        return load16(gba->rom + offset);
    if (offset < gba->rom_size)
        return gba->rom[offset] | 0xFF00; /* a trimmed file ends in mid-halfword */
    if (agb_print_owns(gba, address))
        return agb_print_read(gba, address);
    /* Address and data share their lines, so with no answer the address is read back. */
    return (u16)(address >> 1);
}

u16 cart_read_rom(Gba *gba, u32 address) {
    if (eeprom_answers(gba, address))
        return eeprom_read_bit(gba);
    if (gpio_answers(gba, address % GBA_ROM_LIMIT))
        return gpio_read(gba, address % GBA_ROM_LIMIT);
    return cart_peek_rom(gba, address);
}

void cart_write_rom(Gba *gba, u32 address, u16 value) {
    if (eeprom_answers(gba, address))
        eeprom_write_bit(gba, value & 1);
    else if (agb_print_owns(gba, address))
        agb_print_write(gba, address, value);
    else
        gpio_write(gba, address % GBA_ROM_LIMIT, value);
}

void cart_notice_dma(Gba *gba, u32 destination, u32 count) {
    if (destination < EEPROM_START || destination >= SAVE_START ||
        !eeprom_notice_transfer(gba, count))
        return;
    /* A game that a patch has grown past 16 MiB still looks for the chip where it was. */
    if (!in_eeprom_range(gba, destination))
        gba->hw.cart.eeprom.has_whole_area = true;
}

/* ---- The byte bus ---- */

u32 cart_save_size(const Cart *cart) {
    return save_size(cart->chip.type);
}

u32 cart_save_extent(const Cart *cart) {
    return MAX(cart_save_size(cart), cart->chip.kept);
}

u8 cart_read_save(Gba *gba, u32 address) {
    Cart *cart = &gba->hw.cart;
    u32 offset = address % SAVE_BUS_SIZE;
    if (cart->devices & GBA_DEVICE_TILT && tilt_answers(offset))
        return tilt_read(&cart->sensors, offset);
    if (save_is(&cart->chip, SAVES_SRAM))
        return gba->hw.save[offset % save_size(GBA_SAVE_SRAM)];
    if (save_is(&cart->chip, SAVES_FLASH))
        return flash_read(gba, offset);
    /* A game that was patched from EEPROM to SRAM reads its save before it first writes. */
    if (cart->chip.named && offset < cart_save_size(cart))
        return gba->hw.save[offset];
    return NO_CHIP;
}

void cart_write_save(Gba *gba, u32 address, u8 value) {
    Cart *cart = &gba->hw.cart;
    u32 offset = address % SAVE_BUS_SIZE;
    if (cart->devices & GBA_DEVICE_TILT && tilt_answers(offset)) {
        tilt_write(&cart->sensors, offset, value);
        return;
    }
    /* Reads cannot tell SRAM from flash, but the first write does. */
    SaveChip *chip = &cart->chip;
    bool may_be_flash =
        chip->possible & SAVES_FLASH || (chip->named && !(chip->named & SAVES_SRAM));
    if (chip->set_aside ? flash_sees_both_keys(&cart->flash, offset, value) && may_be_flash
                        : flash_is_addressed(offset, value) && may_be_flash)
        flash_notice_command(gba);
    else
        save_notice_plain_write(gba);

    if (save_is(chip, SAVES_SRAM) || chip->set_aside) {
        gba->hw.save[offset % cart_save_size(cart)] = value;
        debug_on_save_write(gba);
    } else if (save_is(chip, SAVES_FLASH)) {
        flash_write(gba, offset, value);
    }
}

GbaLocation cart_locate_save(const Gba *gba, u32 address) {
    const Cart *cart = &gba->hw.cart;
    if (!save_is(&cart->chip, SAVES_SRAM | SAVES_FLASH))
        return (GbaLocation){.region = GBA_REGION_NONE, .canonical = address};
    u32 window = MIN(cart_save_size(cart), (u32)SAVE_BUS_SIZE), offset = address % window;
    return (GbaLocation){
        .region = GBA_REGION_SAVE,
        .offset = cart->flash.bank * FLASH_BANK_SIZE + offset,
        .remaining = window - offset,
        .canonical = SAVE_START + offset,
    };
}

void cart_walk(StateWalk *walk, Cart *cart, u8 save[SAVE_LIMIT], Time now) {
    SaveChip *chip = &cart->chip;
    WALK(walk, "save_type", chip->type);
    WALK(walk, "possible_saves", chip->possible);
    WALK(walk, "named_saves", chip->named);
    WALK(walk, "save_set_aside", chip->set_aside);
    WALK(walk, "save_kept", chip->kept);
    if (walk_includes_output(walk))
        WALK(walk, "detected_by", chip->detected_by);
    WALK(walk, "devices", cart->devices);
    WALK(walk, "lenient", cart->lenient);
    flash_walk(walk, &cart->flash, now);
    eeprom_walk(walk, &cart->eeprom, now);
    gpio_walk(walk, &cart->gpio);
    rtc_walk(walk, &cart->rtc);
    sensors_walk(walk, &cart->sensors);

    bool known_type = chip->type < GBA_SAVE_TYPES;
    walk_require(walk, known_type, "save_type");
    walk_require(walk, known_type && chip->possible <= SAVES_ANY && save_is(chip, chip->possible),
                 "possible_saves");
    walk_require(walk, chip->detected_by <= GBA_DETECTED_BY_ACCESS, "detected_by");
    walk_require(walk, cart->devices <= GBA_DEVICE_ALL, "devices");
    walk_require(walk, cart->flash.bank <= (chip->type == GBA_SAVE_FLASH128), "flash.bank");
    walk_require(walk, chip->named <= SAVES_ANY, "named_saves");
    walk_require(walk, chip->kept <= SAVE_LIMIT, "save_kept");
    walk_require(walk, save_set_aside_is_sound(chip), "save_set_aside");
    if (known_type && chip->kept <= SAVE_LIMIT)
        walk_field(walk, "save", save, 1, cart_save_extent(cart));
}
