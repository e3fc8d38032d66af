/* What is on the board, as far as the ROM tells. */
#include "core/machine.h"

typedef struct {
    char code[5]; /* a prefix: three letters stand for every region */
    u8 saves;
    u8 devices;
} KnownGame;

/* Games whose ID strings mislead, on purpose or not, and boards with more than a save chip. Which
 * game has what is the finding of mGBA's authors. */
static const KnownGame known_games[] = {
    /* These refuse to run if they find a save chip. */
    {"A2Y", SAVES_NONE, 0}, /* Top Gun: Combat Zones */
    {"AI2", SAVES_NONE, 0}, /* Iridion II */
    {"ASL", SAVES_NONE, 0}, /* Stuart Little 2 */

    {"F", SAVES_EEPROM, 0},    /* the Classic NES Series, which checks that SRAM is absent */
    {"AC8", SAVES_EEPROM, 0},  /* Crash Bandicoot 2 */
    {"ALF", SAVES_EEPROM, 0},  /* Dragon Ball Z: The Legacy of Goku II */
    {"ALGP", SAVES_EEPROM, 0}, /* Dragon Ball Z: The Legacy of Goku */
    {"ALU", SAVES_EEPROM, 0},  /* Super Monkey Ball Jr. */
    {"AR8E", SAVES_EEPROM, 0}, /* Rocky */
    {"AROP", SAVES_EEPROM, 0}, /* Rocky */
    {"BDB", SAVES_EEPROM, 0},  /* Dragon Ball Z: Taiketsu */
    {"BDKJ", SAVES_EEPROM, 0}, /* DigiCommunication Nyo */
    {"BUHJ", SAVES_EEPROM, 0}, /* Ueki no Housoku */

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

static const KnownGame *find_game(const u8 *rom, size_t size) {
    for (size_t i = 0; size >= CART_HEADER_SIZE && i < COUNT_OF(known_games); i++)
        if (starts_with(rom + CART_GAME_CODE, 4, known_games[i].code))
            return &known_games[i];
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

void gba_cart_detect(Gba *gba) {
    const u8 *rom = gba_image_data(gba->rom_image);
    size_t size = gba_image_size(gba->rom_image);

    const KnownGame *game = find_game(rom, size);
    if (game) {
        save_narrow(gba, game->saves, GBA_DETECTED_BY_GAME_CODE);
        gba->hw.cart.devices |= game->devices;
    }
    /* A known game is searched too, since ROM hacks add clocks. Where a ROM names several chips,
     * its first access chooses among them. */
    Findings found = find_id_strings(rom, size);
    gba->hw.cart.devices |= (u8)found.devices;
    if (game)
        return;
    save_narrow(gba, found.saves, GBA_DETECTED_BY_ID_STRING);
    /* Some homebrew claims flash and then writes as to SRAM, which mGBA and flash carts allow. */
    if (found.homebrew && found.saves & SAVES_FLASH)
        gba->hw.cart.chip.possible |= SAVES_SRAM;
}
