#include "core/image.h"

#include <stdlib.h>

GbaImage *gba_image_new(const void *data, size_t size) {
    if (size > GBA_ROM_LIMIT)
        return NULL;
    GbaImage *image = malloc(sizeof *image + size + sizeof(u32));
    if (!image || !shared_code_init(&image->code, size)) {
        free(image);
        return NULL;
    }
    image->size = size;
    memcpy(image->data, data, size);
    store32(image->data + size, 0); /* a trimmed ROM may end in the middle of a word */
    return image;
}

void gba_image_free(GbaImage *image) {
    if (image)
        shared_code_free(&image->code, image->size);
    free(image);
}

const uint8_t *gba_image_data(const GbaImage *image) {
    return image->data;
}

size_t gba_image_size(const GbaImage *image) {
    return image->size;
}
