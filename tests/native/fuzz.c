#include "fuzz.h"

enum {
    ROM_LIMIT = 0x40000,
    MAILBOX = 0x3E000,
    LONGEST_SPELL = 1 << 17, /* cycles: short runs find more in the same time */
    HEAD = 160,              /* an input's settings lie in this many bytes */
};

void fail(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, what);
    abort();
}

Input take_part(Input *input, size_t size) {
    Input part = {input->data, size < input->size ? size : input->size};
    input->data += part.size;
    input->size -= part.size;
    return part;
}

uint64_t take(Input *input, unsigned size) {
    uint64_t number = 0;
    Input part = take_part(input, size);
    memcpy(&number, part.data, part.size);
    return number;
}

/* MurmurHash3's finaliser. */
uint32_t scramble(uint32_t number) {
    number = (number ^ number >> 16) * 0x85EBCA6B;
    number = (number ^ number >> 13) * 0xC2B2AE35;
    return number ^ number >> 16;
}

GbaImage *builtin_bios(void) {
    static GbaImage *image;
    if (!image) {
        static uint8_t data[GBA_BIOS_SIZE];
        FILE *file = fopen(BIOS_PATH, "rb");
        REQUIRE(file && fread(data, sizeof data, 1, file) == 1);
        fclose(file);
        image = gba_image_new(data, sizeof data);
    }
    return image;
}

Fields fields_of(const Gba *gba, bool output) {
    Fields fields;
    GbaSnapshot *snapshot = gba_snapshot_take(gba, NULL);
    fields.data = gba_snapshot_encode(snapshot, output, &fields.size);
    gba_snapshot_free(snapshot);
    return fields;
}

Field next_field(Fields fields, size_t *offset) {
    Input rest = {fields.data + *offset, fields.size - *offset};
    Input name = take_part(&rest, take(&rest, 1));
    Field field = {.name = (const char *)name.data, .name_size = name.size};
    field.width = take(&rest, 1);
    field.count = take(&rest, 4);
    field.elements = fields.data + fields.size - rest.size;
    *offset = fields.size - rest.size + field.width * field.count;
    return field;
}

void require_equal(const Gba *first, const Gba *second) {
    Fields ours = fields_of(first, false), theirs = fields_of(second, false);
    if (ours.size != theirs.size || memcmp(ours.data, theirs.data, ours.size)) {
        for (size_t at = 0, other_at = 0; at < ours.size && other_at < theirs.size;) {
            Field field = next_field(ours, &at), other = next_field(theirs, &other_at);
            if (field.count != other.count ||
                memcmp(field.elements, other.elements, field.width * field.count))
                fprintf(stderr, "differs: %.*s\n", (int)field.name_size, field.name);
        }
        fail("the states are equal", __FILE__, __LINE__);
    }
    free(ours.data);
    free(theirs.data);
    const uint16_t *screen = gba_screen(first), *other = gba_screen(second);
    REQUIRE(!screen == !other);
    REQUIRE(!screen || !memcmp(screen, other, GBA_WIDTH * GBA_HEIGHT * sizeof *screen));
}

void run_to(Gba *gba, uint64_t cycle) {
    while (!(gba_run(gba, cycle, GBA_RUN_DRAW) & GBA_STOP_CYCLE))
        continue;
}

/* Pieces with their offsets, so that code can lie far apart in a small input. */
static GbaImage *take_rom(Input *input) {
    static uint8_t rom[ROM_LIMIT];
    size_t size = 1 + take(input, 4) % ROM_LIMIT;
    memset(rom, 0xFF, size);
    while (input->size) {
        size_t offset = take(input, 4) % size;
        Input piece = take_part(input, take(input, 2));
        memcpy(rom + offset, piece.data, piece.size < size - offset ? piece.size : size - offset);
    }
    return gba_image_new(rom, size);
}

Guest guest_take(Input *input) {
    Guest guest;
    guest.entry = (uint32_t)take(input, 4);
    for (size_t i = 0; i < COUNT_OF(guest.cycles); i++)
        guest.cycles[i] = take(input, 4) % LONGEST_SPELL;
    guest.save_type = take(input, 1) % 8;
    guest.devices = take(input, 1) & GBA_DEVICE_ALL;
    guest.buttons = take(input, 2) & GBA_ALL_BUTTONS;
    guest.shortcuts = (unsigned)~take(input, 2);
    guest.multiboot = take(input, 1) == 1;
    guest.starts_late = take(input, 1) & 1;
    guest.rom = take_rom(input);
    return guest;
}

Gba *guest_start(const Guest *guest, unsigned shortcuts) {
    Gba *gba = gba_new(guest->rom, builtin_bios(), guest->multiboot);
    gba_cart_detect(gba);
    gba_cart_set(gba, GBA_CART_SAVE_TYPE, guest->save_type);
    if (guest->devices)
        gba_cart_set(gba, GBA_CART_DEVICES, guest->devices);
    REQUIRE(gba_set_audio(gba, true));
    gba_set_buttons(gba, guest->buttons);

    size_t size;
    memcpy(gba_memory(gba, GBA_REGION_EWRAM, &size) + MAILBOX, &guest->entry, sizeof guest->entry);
    if (guest->starts_late) { /* waits first, so that the program meets other lines */
        static const uint32_t STAY = 0xEAFFFFFE, IWRAM = 0x03000000;
        uint32_t start = gba_cpu_get(gba, GBA_CPU_PC);
        memcpy(gba_memory(gba, GBA_REGION_IWRAM, &size), &STAY, sizeof STAY);
        gba_notice_host_writes(gba);
        gba_cpu_set(gba, GBA_CPU_PC, IWRAM);
        run_to(gba, 130 * GBA_LINE_CYCLES);
        gba_cpu_set(gba, GBA_CPU_PC, start);
    }
    gba_notice_host_writes(gba);
    gba_set_shortcuts(gba, shortcuts);
    return gba;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);

/* Inserting a byte would shift every opcode and record after it. So this mostly changes a small
 * window in place, and as often among the settings as elsewhere. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed) {
    enum { WINDOW = 16 };
    if (size <= HEAD || seed % 16 == 0)
        return LLVMFuzzerMutate(data, size, limit);
    size_t span = scramble(seed) % 2 ? HEAD : size;
    LLVMFuzzerMutate(data + scramble(seed + 1) % (span - WINDOW + 1), WINDOW, WINDOW);
    return size;
}
