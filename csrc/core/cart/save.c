#include "core/cart/save.h"

#include "core/machine.h"

u32 save_size(GbaSaveType type) {
    static const u32 sizes[GBA_SAVE_TYPES] = {
        [GBA_SAVE_SRAM] = 0x8000,     [GBA_SAVE_FLASH64] = 0x10000, [GBA_SAVE_FLASH128] = 0x20000,
        [GBA_SAVE_EEPROM512] = 0x200, [GBA_SAVE_EEPROM8K] = 0x2000,
    };
    return sizes[type];
}

static void change_type(Hardware *hw, GbaSaveType type) {
    /* Snapshots leave out what lies past the chip's end, so a chip that grows must not find it. */
    u32 old_size = cart_save_size(&hw->cart), size = save_size(type);
    if (size > old_size)
        memset(hw->save + old_size, SAVE_ERASED, size - old_size);
    if (type != GBA_SAVE_FLASH128)
        hw->cart.flash.bank = 0;
    hw->cart.chip.type = (u8)type;
}

/* Whether `types` agree with what the ROM said. It never says how large an EEPROM is. */
static bool confirms_rom(const SaveChip *chip, unsigned types) {
    bool from_rom = chip->detected_by == GBA_DETECTED_BY_GAME_CODE ||
                    chip->detected_by == GBA_DETECTED_BY_ID_STRING;
    return from_rom && (save_is(chip, types) || chip->possible == SAVES_EEPROM);
}

void save_narrow(Gba *gba, unsigned types, GbaDetectedBy reason) {
    SaveChip *chip = &gba->hw.cart.chip;
    unsigned left = chip->possible & types;
    if (!left || left == chip->possible)
        return;
    if (reason != GBA_DETECTED_BY_ACCESS || !confirms_rom(chip, left))
        chip->detected_by = (u8)reason;
    chip->possible = (u8)left;
    if (!save_is(chip, left))
        change_type(&gba->hw, left == SAVES_EEPROM ? GBA_SAVE_EEPROM8K : lowest_bit(left));
}

const uint8_t *gba_cart_save(const Gba *gba, size_t *size) {
    *size = cart_save_size(&gba->hw.cart);
    return gba->hw.save;
}

bool gba_cart_load_save(Gba *gba, GbaSaveType type, const void *data, size_t size) {
    SaveChip *chip = &gba->hw.cart.chip;
    if ((unsigned)type >= GBA_SAVE_TYPES || !(chip->possible >> type & 1) ||
        size != save_size(type))
        return false;
    if (type != chip->type && !confirms_rom(chip, 1u << type))
        chip->detected_by = GBA_DETECTED_BY_SAVE_FILE;
    change_type(&gba->hw, type);
    memmove(gba->hw.save, data, size);
    return true;
}
