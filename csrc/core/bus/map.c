/* The memory map as a debugger sees it. */
#include "core/bus/access.h"

GbaLocation gba_locate(const Gba *gba, uint32_t address) {
    Route route = bus_route(address);
    if (route.region == GBA_REGION_SAVE)
        return cart_locate_save(gba, address);
    Storage storage = bus_storage(gba, route.region);
    if (route.offset >= storage.size)
        return (GbaLocation){.region = GBA_REGION_NONE};
    return (GbaLocation){route.region, route.offset, storage.size - route.offset,
                         storage.base + route.offset};
}

uint8_t *gba_memory(Gba *gba, GbaRegion region, size_t *size) {
    Storage storage = bus_storage(gba, region);
    *size = storage.size;
    return storage.bytes;
}

bool gba_peek(Gba *gba, uint32_t address, void *to, size_t size) {
    GbaLocation at = gba_locate(gba, address);
    if (at.region == GBA_REGION_NONE || size > at.remaining)
        return false;
    if (at.region == GBA_REGION_IO) {
        u8 *byte = to;
        for (u32 offset = at.offset; size--; offset++)
            *byte++ = (u8)(gba_io_peek(gba, offset & ~1u) >> 8 * (offset & 1));
    } else {
        memcpy(to, bus_memory(gba, (Route){at.region, at.offset}), size);
    }
    return true;
}
