/* The compiler calls these to clear and copy structs, and the demo links no C library. */
#include <stddef.h>

void *memset(void *destination, int value, size_t size) {
    for (unsigned char *out = destination; size--;)
        *out++ = value;
    return destination;
}

void *memcpy(void *destination, const void *source, size_t size) {
    const unsigned char *in = source;
    for (unsigned char *out = destination; size--;)
        *out++ = *in++;
    return destination;
}
