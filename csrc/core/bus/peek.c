/* Reading memory as a debugger does. */
#include "core/machine.h"

bool gba_peek(Gba *gba, uint32_t address, void *to, size_t size) {
    GbaLocation at = gba_locate(gba, address);
    if (at.region == GBA_REGION_NONE || size > at.remaining)
        return false;
    if (at.region == GBA_REGION_IO) {
        u8 *byte = to;
        for (u32 offset = at.offset; size--; offset++)
            *byte++ = (u8)(gba_io_peek(gba, offset & ~1u) >> 8 * (offset & 1));
    } else {
        size_t region_size;
        memcpy(to, gba_memory(gba, at.region, &region_size) + at.offset, size);
    }
    return true;
}
