/* State files past their checksum: whatever the decoder accepts must run, draw and sound safely.
 *
 * Random bytes would seldom name a field. So a guest runs for a while, and the input changes fields
 * of its state by number; the guest then goes on, and uses the devices that were changed. */
#include "fuzz.h"

enum { CHANGES = 8, CHANGE_SIZE = 13 };

/* The name that scores highest for `key`, so that a kept input outlives the adding of fields. */
static Field choose_field(Fields fields, uint32_t key) {
    Field chosen = {0};
    uint32_t best = 0;
    for (size_t offset = 0; offset < fields.size;) {
        Field field = next_field(fields, &offset);
        uint32_t score = key;
        for (size_t i = 0; i < field.name_size; i++)
            score = scramble(score ^ (uint8_t)field.name[i]);
        if (score >= best && field.count) {
            best = score;
            chosen = field;
        }
    }
    return chosen;
}

static void change_field(Fields fields, Input change, uint64_t now) {
    uint32_t key = (uint32_t)take(&change, 2);
    if (!key)
        return;
    Field field = choose_field(fields, key);
    uint8_t *element = field.elements + take(&change, 2) % field.count * field.width;
    uint64_t way = take(&change, 1), number = take(&change, 8), old = 0;
    uint64_t power = (uint64_t)1 << number % (8 * field.width);
    memcpy(&old, element, field.width);
    uint64_t values[] = {
        number,
        number % 8,
        power,
        power - 1,
        0 - power,
        old ^ power,
        old + (uint64_t)(int8_t)number,
        now + (uint64_t)(int16_t)number,
    };
    memcpy(element, &values[way % COUNT_OF(values)], field.width);
    if (getenv("FUZZ_VERBOSE"))
        fprintf(stderr, "%.*s[%zu]: %#llx becomes %#llx\n", (int)field.name_size, field.name,
                (size_t)(element - field.elements) / field.width, (unsigned long long)old,
                (unsigned long long)values[way % COUNT_OF(values)]);
}

/* What Python can ask of a machine without running it. */
static void inspect(Gba *gba) {
    static uint8_t bytes[1 << 17];
    static int16_t samples[2 * 4096];
    size_t size;
    const uint8_t *save = gba_cart_save(gba, &size);
    REQUIRE(size <= sizeof bytes);
    memcpy(bytes, save, size);
    REQUIRE(gba_peek(gba, 0x04000000, bytes, 0x400));
    gba_peek(gba, 0x0E000000, bytes, 0x100);
    for (GbaCartField field = 0; field <= GBA_CART_RUMBLE; field++)
        gba_cart_get(gba, field);
    for (unsigned index = 0; index <= GBA_CPU_SPSR; index++)
        gba_cpu_get(gba, index);
    gba_caller(gba);
    REQUIRE(gba_scanline(gba) < GBA_LINES);
    gba_audio_read(gba, samples, COUNT_OF(samples) / 2);
    if (gba_screen(gba))
        gba_convert(gba_screen(gba), GBA_FORMAT_GRAY, GBA_WIDTH, GBA_HEIGHT, GBA_SHORTCUT_ALL,
                    bytes);
    free(fields_of(gba, true).data);
}

static void load_and_run(Gba *gba, const uint8_t *fields, size_t size, uint32_t cycles) {
    char fault[GBA_FAULT_SIZE];
    GbaSnapshot *snapshot = gba_snapshot_decode(gba, fields, size, fault);
    if (!snapshot) {
        REQUIRE(fault[0]);
        return;
    }
    gba_snapshot_restore(gba, snapshot);
    gba_snapshot_free(snapshot);
    inspect(gba);
    uint64_t start = gba_cycles(gba);
    run_to(gba, start + cycles);
    if (cycles % 8 == 0)
        gba_run(gba, UINT64_MAX, GBA_RUN_DRAW);
    REQUIRE(gba_cycles(gba) - start < 3 * GBA_FRAME_CYCLES);
    inspect(gba);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input = {data, size};
    Input changes = take_part(&input, CHANGES * CHANGE_SIZE);
    Guest guest = guest_take(&input);
    Gba *gba = guest_start(&guest, guest.shortcuts);
    load_and_run(gba, data, size, guest.cycles[1]); /* for the parser's sake */

    run_to(gba, gba_cycles(gba) + guest.cycles[0]);
    Fields fields = fields_of(gba, true);
    while (changes.size)
        change_field(fields, take_part(&changes, CHANGE_SIZE), gba_cycles(gba));
    load_and_run(gba, fields.data, fields.size, guest.cycles[1]);

    free(fields.data);
    gba_free(gba);
    gba_image_free(guest.rom);
    return 0;
}
