#include "core/cart/save.h"

#include "core/machine.h"

u32 save_size(GbaSaveType type) {
    static const u32 sizes[GBA_SAVE_TYPES] = {
        [GBA_SAVE_SRAM] = 0x8000,     [GBA_SAVE_FLASH64] = 0x10000, [GBA_SAVE_FLASH128] = 0x20000,
        [GBA_SAVE_EEPROM512] = 0x200, [GBA_SAVE_EEPROM8K] = 0x2000,
    };
    return sizes[type];
}

/* Snapshots leave out what lies past the extent, so a chip that grows must not find it. */
static void extend(Hardware *hw, u32 size) {
    u32 extent = cart_save_extent(&hw->cart);
    if (size > extent)
        memset(hw->save + extent, SAVE_ERASED, size - extent);
    hw->cart.chip.kept = MAX(size, extent);
}

static void change_type(Hardware *hw, GbaSaveType type) {
    SaveChip *chip = &hw->cart.chip;
    extend(hw, save_size(type));
    while (chip->kept > save_size(type) && !chip->set_aside &&
           hw->save[chip->kept - 1] == SAVE_ERASED)
        chip->kept--;
    if (chip->kept == save_size(type))
        chip->kept = 0;
    if (type != GBA_SAVE_FLASH128)
        hw->cart.flash.bank = 0;
    chip->type = (u8)type;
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

void save_prefer(Gba *gba, GbaSaveType type) {
    SaveChip *chip = &gba->hw.cart.chip;
    if (type == chip->type || !(chip->possible >> type & 1))
        return;
    if (!confirms_rom(chip, 1u << type))
        chip->detected_by = GBA_DETECTED_BY_ACCESS;
    change_type(&gba->hw, type);
}

/* ---- Overruling the ROM ---- */

/* Where in hw.save the named chip's bytes wait. */
static u32 offset_set_aside(const SaveChip *chip) {
    return MAX(save_size(chip->set_aside), save_size(GBA_SAVE_SRAM));
}

static u32 size_set_aside(const SaveChip *chip) {
    return MIN(save_size(chip->set_aside), (u32)SAVE_BUS_SIZE);
}

bool save_set_aside_is_sound(const SaveChip *chip) {
    if (!chip->set_aside)
        return true;
    return chip->set_aside < GBA_SAVE_TYPES && chip->set_aside != GBA_SAVE_SRAM &&
           chip->possible >> chip->set_aside & 1 &&
           (chip->type == GBA_SAVE_SRAM || chip->type == chip->set_aside) &&
           chip->kept >= offset_set_aside(chip) + size_set_aside(chip);
}

/* The write may be a patched game's, or a mere probe that the real commands will follow. */
static void set_chip_aside(Hardware *hw) {
    SaveChip *chip = &hw->cart.chip;
    chip->set_aside = chip->type;
    extend(hw, offset_set_aside(chip) + size_set_aside(chip));
    memcpy(hw->save + offset_set_aside(chip), hw->save, size_set_aside(chip));
    /* Flash keeps its size, since a game that was patched from it uses all 64 KiB of the bus. */
    if (!save_is(chip, SAVES_FLASH)) {
        chip->possible |= SAVES_SRAM;
        chip->detected_by = GBA_DETECTED_BY_ACCESS;
        change_type(hw, GBA_SAVE_SRAM);
    }
}

static void bring_chip_back(Hardware *hw) {
    SaveChip *chip = &hw->cart.chip;
    GbaSaveType type = chip->set_aside;
    memcpy(hw->save, hw->save + offset_set_aside(chip), size_set_aside(chip));
    chip->set_aside = GBA_SAVE_NONE;
    chip->possible &= (u8)~SAVES_SRAM;
    chip->type = (u8)type;
    chip->kept = 0;
}

void save_notice_plain_write(Gba *gba) {
    SaveChip *chip = &gba->hw.cart.chip;
    if (chip->set_aside)
        return;
    if (chip->named && !(chip->named & SAVES_SRAM)) {
        set_chip_aside(&gba->hw);
        return;
    }
    chip->possible |= chip->named & SAVES_SRAM;
    chip->named = 0;
    save_narrow(gba, SAVES_SRAM, GBA_DETECTED_BY_ACCESS);
}

void save_notice_command(Gba *gba, unsigned types, bool writes) {
    SaveChip *chip = &gba->hw.cart.chip;
    if (chip->set_aside && !(chip->named & types))
        return;
    if (chip->set_aside)
        bring_chip_back(&gba->hw);
    if (chip->named && !(chip->possible & types)) {
        chip->possible |= (u8)types;
        chip->detected_by = GBA_DETECTED_BY_ACCESS;
    }
    if (writes || chip->named & types)
        chip->named = 0;
    save_narrow(gba, types, GBA_DETECTED_BY_ACCESS);
}

/* ---- The host's access ---- */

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
    if (chip->set_aside) { /* the game shows anew what it uses */
        chip->possible &= (u8)(~SAVES_SRAM | 1 << type);
        chip->named |= chip->possible & SAVES_SRAM;
        chip->set_aside = GBA_SAVE_NONE;
    }
    change_type(&gba->hw, type);
    chip->kept = 0;
    memmove(gba->hw.save, data, size);
    return true;
}
