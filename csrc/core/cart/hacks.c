/* Telling a hack of a Pokemon game from the retail ROM that it was made from. Hacks change the
 * header freely, so other marks show the game. These and the checksums are the finding of mGBA's
 * authors. */
#include "core/machine.h"

static const u32 retail_crc32s[] = {
    0x1F1C08FB, 0x34C9DF89, 0x4881F3F8, 0x8C4D3108, 0xA0AEC80A, 0xA3FDCCB1, /* Emerald */
    0x1A81EEDF, 0x3B2056E9, 0x5DC668F6, 0x73A72167, 0x9F08064E, 0xDD88761C, /* FireRed */
    0x84EE4776, 0xBB640DF7,                                                 /* its revisions */
    0x61641576, 0xAEAC73E6, 0xF0815EE7,                                     /* Ruby */
};

static u32 crc32_of(const u8 *data, size_t size) {
    u32 table[256], crc = ~0u;
    for (u32 byte = 0; byte < COUNT_OF(table); byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xEDB88320 : 0);
    }
    for (size_t i = 0; i < size; i++)
        crc = crc >> 8 ^ table[(crc ^ data[i]) & 0xFF];
    return ~crc;
}

static bool has_mark(const u8 *rom, size_t size, size_t offset, const char *mark) {
    return offset + strlen(mark) <= size && memcmp(rom + offset, mark, strlen(mark)) == 0;
}

bool cart_is_pokemon_hack(const u8 *rom, size_t size) {
    enum { GAME_NAME = 0x108 };
    if (!has_mark(rom, size, GAME_NAME, "pokemon red version") &&
        !has_mark(rom, size, GAME_NAME, "pokemon emerald version") &&
        !has_mark(rom, size, CART_GAME_CODE, "AXVE"))
        return false;
    u32 crc = crc32_of(rom, size);
    for (size_t i = 0; i < COUNT_OF(retail_crc32s); i++)
        if (crc == retail_crc32s[i])
            return false;
    return true;
}
