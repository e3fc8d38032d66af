/* Plays each ROM with changing buttons, and prints a hash of its states, pictures and sound.
 * Every compiler, dispatch and processor must print the same. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "gba.h"

static uint64_t fnv1a(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3;
    return hash;
}

static GbaImage *read_image(const char *path) {
    static uint8_t data[GBA_ROM_LIMIT];
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t size = fread(data, 1, sizeof data, file);
    fclose(file);
    return gba_image_new(data, size);
}

static uint64_t play(Gba *gba, unsigned frames) {
    enum { SMALL = 84, SAMPLES = 1024 };
    static int16_t samples[2 * SAMPLES];
    static uint8_t picture[GBA_WIDTH * GBA_HEIGHT * 4];
    uint64_t hash = 0xCBF29CE484222325;
    gba_cart_detect(gba);
    gba_set_audio(gba, true);
    for (unsigned frame = 0; frame < frames; frame++) {
        gba_set_buttons(gba, frame / 8 * 0x9E3779B1u >> 22);
        gba_run(gba, UINT64_MAX, GBA_RUN_DRAW);
        hash = fnv1a(hash, samples, gba_audio_read(gba, samples, SAMPLES) * 2 * sizeof *samples);
        if (!gba_screen(gba))
            continue;
        GbaFormat format = frame % 4;
        unsigned width = frame % 3 ? GBA_WIDTH : SMALL, height = frame % 3 ? GBA_HEIGHT : SMALL;
        gba_convert(gba_screen(gba), format, width, height, GBA_SHORTCUT_ALL, picture);
        hash = fnv1a(hash, picture, width * height * gba_format_size(format));
    }
    size_t size;
    GbaSnapshot *snapshot = gba_snapshot_take(gba, NULL);
    uint8_t *fields = gba_snapshot_encode(snapshot, true, &size);
    hash = fnv1a(hash, fields, size);
    free(fields);
    gba_snapshot_free(snapshot);
    return hash;
}

int main(int count, char **arguments) {
    if (count < 4) {
        fprintf(stderr, "usage: digests BIOS FRAMES ROM...\n");
        return EXIT_FAILURE;
    }
    GbaImage *bios = read_image(arguments[1]);
    for (int i = 3; i < count; i++) {
        GbaImage *rom = read_image(arguments[i]);
        Gba *gba = gba_new(rom, bios, false);
        printf("%016" PRIx64 " %s\n", play(gba, (unsigned)atoi(arguments[2])), arguments[i]);
        gba_free(gba);
        gba_image_free(rom);
    }
    gba_image_free(bios);
    return EXIT_SUCCESS;
}
