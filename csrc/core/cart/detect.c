/* What is on the board, as far as the ROM tells. */
#include "core/machine.h"

typedef struct {
    char code[5]; /* a prefix: three letters stand for every region */
    u8 saves;
    u8 devices;
} KnownGame;

/* Which game has what is the finding of mGBA's and NanoBoyAdvance's authors. */

/* These mislead on purpose, with ID strings and accesses, and refuse to run if another chip
 * answers. */
static const KnownGame protected_games[] = {
    {"A2Y", SAVES_NONE, 0}, /* Top Gun: Combat Zones */
    {"AI2", SAVES_NONE, 0}, /* Iridion II */
    {"ASL", SAVES_NONE, 0}, /* Stuart Little 2 */

    {"F", SAVES_EEPROM, 0},    /* the Classic NES Series */
    {"AC8", SAVES_EEPROM, 0},  /* Crash Bandicoot 2 */
    {"ALF", SAVES_EEPROM, 0},  /* Dragon Ball Z: The Legacy of Goku II */
    {"ALG", SAVES_EEPROM, 0},  /* Dragon Ball Z: The Legacy of Goku */
    {"ALU", SAVES_EEPROM, 0},  /* Super Monkey Ball Jr. */
    {"AR8E", SAVES_EEPROM, 0}, /* Rocky */
    {"AROP", SAVES_EEPROM, 0}, /* Rocky */
    {"BDB", SAVES_EEPROM, 0},  /* Dragon Ball Z: Taiketsu */
    {"BDKJ", SAVES_EEPROM, 0}, /* DigiCommunication Nyo */
    {"BG3E", SAVES_EEPROM, 0}, /* Dragon Ball Z: Buu's Fury */
    {"BLFE", SAVES_EEPROM, 0}, /* The Legacy of Goku I & II */
    {"BT4E", SAVES_EEPROM, 0}, /* Dragon Ball GT: Transformation */
    {"BUFE", SAVES_EEPROM, 0}, /* Buu's Fury and Transformation */
    {"BUHJ", SAVES_EEPROM, 0}, /* Ueki no Housoku */
};

/* Games whose ID strings are missing or unclear, and boards with more than a save chip. */
static const KnownGame known_games[] = {
    {"AA2", SAVES_EEPROM, 0},    /* Super Mario Advance 2 */
    {"A3A", SAVES_EEPROM, 0},    /* Super Mario Advance 3 */
    {"A9D", SAVES_EEPROM, 0},    /* Doom II */
    {"AAOJ", SAVES_EEPROM, 0},   /* Acrobat Kid */
    {"BGD", SAVES_EEPROM, 0},    /* Baldur's Gate: Dark Alliance */
    {"BJB", SAVES_EEPROM, 0},    /* 007: Everything or Nothing */
    {"BL8E", SAVES_EEPROM, 0},   /* Tomb Raider: Legend */
    {"BSME", SAVES_EEPROM, 0},   /* Metal Slug Advance */
    {"AREE", SAVES_SRAM, 0},     /* Mega Man Battle Network */
    {"AZCE", SAVES_SRAM, 0},     /* Mega Man Zero */
    {"BY6P", SAVES_SRAM, 0},     /* Yu-Gi-Oh! Ultimate Masters */
    {"BYGE", SAVES_SRAM, 0},     /* Yu-Gi-Oh! GX: Duel Academy */
    {"AFXE", SAVES_FLASH64, 0},  /* Final Fantasy Tactics Advance */
    {"AGFE", SAVES_FLASH64, 0},  /* Golden Sun: The Lost Age */
    {"AGSE", SAVES_FLASH64, 0},  /* Golden Sun */
    {"AW2", SAVES_FLASH64, 0},   /* Advance Wars 2 */
    {"AWR", SAVES_FLASH64, 0},   /* Advance Wars */
    {"BM5P", SAVES_FLASH64, 0},  /* Mario vs. Donkey Kong */
    {"B24E", SAVES_FLASH128, 0}, /* Pokemon Mystery Dungeon, whose Japanese board differs */
    {"B24P", SAVES_FLASH128, 0},
    {"BFTJ", SAVES_FLASH128, 0}, /* F-Zero: Climax */
    {"BGWJ", SAVES_FLASH128, 0}, /* Game Boy Wars Advance 1+2 */
    {"PEAJ", SAVES_FLASH128, 0}, /* the e-Reader */
    {"PSA", SAVES_FLASH128, 0},

    {"AX4", SAVES_FLASH128, 0},                 /* Super Mario Advance 4 */
    {"BPG", SAVES_FLASH128, 0},                 /* Pokemon LeafGreen */
    {"BPR", SAVES_FLASH128, 0},                 /* Pokemon FireRed */
    {"AXP", SAVES_FLASH128, GBA_DEVICE_CLOCK},  /* Pokemon Sapphire */
    {"AXV", SAVES_FLASH128, GBA_DEVICE_CLOCK},  /* Pokemon Ruby */
    {"BPE", SAVES_FLASH128, GBA_DEVICE_CLOCK},  /* Pokemon Emerald */
    {"BKAJ", SAVES_FLASH128, GBA_DEVICE_CLOCK}, /* Sennen Kazoku */
    {"BLJ", SAVES_FLASH64, GBA_DEVICE_CLOCK},   /* Legendz: Yomigaeru Shiren no Shima */
    {"BLVJ", SAVES_FLASH64, GBA_DEVICE_CLOCK},  /* Legendz: Sign of Nekuromu */
    {"BR4J", SAVES_FLASH64, GBA_DEVICE_CLOCK},  /* Rockman EXE 4.5 */

    {"U3I", SAVES_EEPROM, GBA_DEVICE_CLOCK | GBA_DEVICE_SOLAR}, /* Boktai */
    {"U32", SAVES_EEPROM, GBA_DEVICE_CLOCK | GBA_DEVICE_SOLAR}, /* Boktai 2 */
    {"U33", SAVES_EEPROM, GBA_DEVICE_CLOCK | GBA_DEVICE_SOLAR}, /* Shin Bokura no Taiyou */
    {"KHP", SAVES_EEPROM, GBA_DEVICE_TILT},                     /* Koro Koro Puzzle */
    {"KYG", SAVES_EEPROM, GBA_DEVICE_TILT},                     /* Yoshi Topsy-Turvy */
    {"RZW", SAVES_SRAM, GBA_DEVICE_GYRO | GBA_DEVICE_RUMBLE},   /* WarioWare: Twisted! */
    {"V49", SAVES_SRAM, GBA_DEVICE_RUMBLE},                     /* Drill Dozer */
    {"2GBP", SAVES_SRAM, GBA_DEVICE_RUMBLE},                    /* Goodboy Galaxy */
};

typedef struct {
    char text[12];
    u8 saves;
    u8 devices;
} IdString;

/* Nintendo's libraries leave these at a word boundary (GBATEK, "GBA Cart Backup IDs"). */
static const IdString id_strings[] = {
    {"EEPROM_V", SAVES_EEPROM, 0},     {"SRAM_V", SAVES_SRAM, 0},
    {"SRAM_F_V", SAVES_SRAM, 0},       {"FLASH_V", SAVES_FLASH64, 0},
    {"FLASH512_V", SAVES_FLASH64, 0},  {"FLASH1M_V", SAVES_FLASH128, 0},
    {"SIIRTC_V", 0, GBA_DEVICE_CLOCK},
};

static bool starts_with(const u8 *data, size_t size, const char *prefix) {
    size_t length = strlen(prefix);
    return length <= size && memcmp(data, prefix, length) == 0;
}

static const KnownGame *find_game(const KnownGame *games, size_t count, const u8 *rom,
                                  size_t size) {
    for (size_t i = 0; size >= CART_HEADER_SIZE && i < count; i++)
        if (starts_with(rom + CART_GAME_CODE, 4, games[i].code))
            return &games[i];
    return NULL;
}

typedef struct {
    unsigned saves, devices;
    bool homebrew; /* a save chip's string has "nnn" for a version, so no library put it there */
} Findings;

enum { SEARCH_BLOCK = 256 };

/* Nearly every block has none. Free of branches, so that compilers make vector code of it. */
static bool may_hold_id_string(const u8 *block) {
    unsigned found = 0;
    for (size_t i = 0; i < SEARCH_BLOCK / 4; i++) {
        u32 word = load32(block + 4 * i);
        found |= word == load32("EEPR");
        found |= word == load32("SRAM");
        found |= word == load32("FLAS");
        found |= word == load32("SIIR");
    }
    return found;
}

static void match_id_strings(const u8 *text, size_t size, Findings *found) {
    for (size_t i = 0; i < COUNT_OF(id_strings); i++) {
        const IdString *id = &id_strings[i];
        if (!starts_with(text, size, id->text))
            continue;
        size_t length = strlen(id->text);
        found->saves |= id->saves;
        found->devices |= id->devices;
        found->homebrew |= id->saves && starts_with(text + length, size - length, "nnn");
    }
}

static Findings find_id_strings(const u8 *rom, size_t size) {
    Findings found = {0};
    for (size_t start = 0; start < size; start += SEARCH_BLOCK) {
        size_t end = MIN(start + SEARCH_BLOCK, size);
        if (end == size || may_hold_id_string(rom + start))
            for (size_t at = start; at < end; at += 4)
                match_id_strings(rom + at, size - at, &found);
    }
    return found;
}

/* Nintendo's library describes each chip in a table. Others compare the ID in code, whose literals
 * lie near that of the command address. */
bool cart_driver_knows_flash128(const Gba *gba) {
    enum { COMMAND_ADDRESS = 0x0E005555, SANYO = 0x1362, MACRONIX = 0x09C2, NEAR = 0x400 };
    /* 128 KiB, in sectors of 4 KiB or 2^12 bytes, of which there are 32. */
    static const u8 geometry[] = {0, 0, 2, 0, 0, 0x10, 0, 0, 12, 0, 32, 0};
    const u8 *rom = gba_image_data(gba->rom_image);
    i64 size = (i64)gba_image_size(gba->rom_image), address_at = -NEAR, id_at = -NEAR;
    for (i64 at = 0; at + 4 <= size; at += 4) {
        u32 word = load32(rom + at);
        if (word == load32(geometry) && size - at >= (i64)sizeof geometry &&
            memcmp(rom + at, geometry, sizeof geometry) == 0)
            return true;
        if (word == COMMAND_ADDRESS)
            address_at = at;
        else if (word == SANYO || word == MACRONIX)
            id_at = at;
        else
            continue;
        if (at - MIN(address_at, id_at) < NEAR)
            return true;
    }
    return false;
}

void gba_cart_detect(Gba *gba) {
    const u8 *rom = gba_image_data(gba->rom_image);
    size_t size = gba_image_size(gba->rom_image);
    SaveChip *chip = &gba->hw.cart.chip;

    /* A known game is searched too, since ROM hacks add clocks. */
    Findings found = find_id_strings(rom, size);
    gba->hw.cart.devices |= (u8)found.devices;

    static const KnownGame pokemon_hack = {"", SAVES_FLASH128, GBA_DEVICE_CLOCK};
    bool is_hack = cart_is_pokemon_hack(rom, size);
    gba->hw.cart.lenient = is_hack;
    const KnownGame *game = find_game(protected_games, COUNT_OF(protected_games), rom, size);
    if (game && !is_hack) {
        save_narrow(gba, game->saves, GBA_DETECTED_BY_GAME_CODE);
        return;
    }
    game = is_hack ? &pokemon_hack : find_game(known_games, COUNT_OF(known_games), rom, size);
    if (game) {
        save_narrow(gba, game->saves, GBA_DETECTED_BY_GAME_CODE);
        gba->hw.cart.devices |= game->devices;
        chip->named = game->saves;
        return;
    }
    /* The driver for 128 KiB refuses a smaller chip, and is in no ROM that does not need it. */
    if (found.saves & SAVES_FLASH128)
        found.saves &= ~(unsigned)SAVES_FLASH64;
    /* Where a ROM names several chips, its first access chooses among them. */
    save_narrow(gba, found.saves, GBA_DETECTED_BY_ID_STRING);
    /* Some homebrew claims flash and then writes as to SRAM, which mGBA and flash carts allow. */
    if (found.homebrew && found.saves & SAVES_FLASH)
        chip->possible |= SAVES_SRAM;
    if (found.saves)
        chip->named = chip->possible;
}
