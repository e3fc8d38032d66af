#include "core/cart/eeprom.h"

#include "core/machine.h"

enum {
    COMMAND_BITS = 2,
    COMMAND_READ = 3,
    SHORT_ADDRESS_BITS = 6,
    LONG_ADDRESS_BITS = 14,
    BLOCK_SIZE = 8,
    BLOCK_BITS = 8 * BLOCK_SIZE,
    STOP_BITS = 1,
    REPLY_BITS = 4 + BLOCK_BITS, /* the first four mean nothing */
    WRITE_CYCLES = 108368,
};

static u32 request_bits(unsigned address_bits, bool read) {
    return COMMAND_BITS + address_bits + (read ? 0 : BLOCK_BITS) + STOP_BITS;
}

static bool is_request(u32 count, unsigned address_bits) {
    return count == request_bits(address_bits, true) || count == request_bits(address_bits, false);
}

/* A file holds a block's bits in the order in which they travel, from each byte's top. */
static u8 *block_data(Gba *gba, u32 block) {
    return gba->hw.save + block * BLOCK_SIZE % cart_save_size(&gba->hw.cart);
}

/* Some games send a request of the other chip's length on purpose, so each has its own width. A
 * long one settles the size, and a short one leaves room to grow. */
bool eeprom_notice_transfer(Gba *gba, u32 count) {
    SaveChip *chip = &gba->hw.cart.chip;
    unsigned width = is_request(count, SHORT_ADDRESS_BITS) ? SHORT_ADDRESS_BITS : LONG_ADDRESS_BITS;
    if (!is_request(count, width))
        return false;
    save_notice_command(gba, SAVES_EEPROM, count == request_bits(width, false));
    if (!save_is(chip, SAVES_EEPROM))
        return false;
    if (width == LONG_ADDRESS_BITS)
        save_narrow(gba, SAVES_EEPROM8K, GBA_DETECTED_BY_ACCESS);
    else
        save_prefer(gba, GBA_SAVE_EEPROM512);
    gba->hw.cart.eeprom.address_bits = (u8)width;
    gba->hw.cart.eeprom.received = 0;
    return true;
}

static unsigned address_width(const Cart *cart) {
    if (cart->eeprom.address_bits)
        return cart->eeprom.address_bits;
    return cart->chip.type == GBA_SAVE_EEPROM512 ? SHORT_ADDRESS_BITS : LONG_ADDRESS_BITS;
}

bool eeprom_read_bit(Gba *gba) {
    Eeprom *eeprom = &gba->hw.cart.eeprom;
    if (!eeprom->to_send)
        return gba->hw.now >= eeprom->busy_until;
    if (--eeprom->to_send >= BLOCK_BITS)
        return false;
    unsigned sent = BLOCK_BITS - 1 - eeprom->to_send;
    return bits(block_data(gba, eeprom->block)[sent / 8], 7 - sent % 8, 1);
}

static void write_block(Gba *gba, u32 block, u64 data) {
    u8 *bytes = block_data(gba, block);
    for (int i = BLOCK_SIZE - 1; i >= 0; i--, data >>= 8)
        bytes[i] = (u8)data;
    gba->hw.cart.eeprom.busy_until = gba->hw.now + WRITE_CYCLES;
    debug_on_save_write(gba);
}

void eeprom_write_bit(Gba *gba, bool bit) {
    Eeprom *eeprom = &gba->hw.cart.eeprom;
    unsigned address_bits = address_width(&gba->hw.cart);

    if (eeprom->received == 0) {
        if (!bit)
            return; /* both commands begin with a 1 */
        eeprom->request = 0;
        eeprom->to_send = 0;
    }
    if (++eeprom->received <= COMMAND_BITS + address_bits) {
        eeprom->request = (u16)(eeprom->request << 1 | bit);
        return;
    }
    bool read = eeprom->request >> address_bits == COMMAND_READ;
    if (eeprom->received < request_bits(address_bits, read)) {
        eeprom->data = eeprom->data << 1 | bit;
        return;
    }
    eeprom->received = 0;
    eeprom->block = (u16)bits(eeprom->request, 0, address_bits);
    if (read)
        eeprom->to_send = REPLY_BITS;
    else
        write_block(gba, eeprom->block, eeprom->data);
}

void eeprom_walk(StateWalk *walk, Eeprom *eeprom, Time now) {
    walk_enter(walk, "eeprom", -1);
    WALK(walk, "busy_until", eeprom->busy_until);
    WALK(walk, "data", eeprom->data);
    WALK(walk, "request", eeprom->request);
    WALK(walk, "block", eeprom->block);
    WALK(walk, "received", eeprom->received);
    WALK(walk, "to_send", eeprom->to_send);
    WALK(walk, "address_bits", eeprom->address_bits);
    WALK(walk, "has_whole_area", eeprom->has_whole_area);
    walk_require(walk, eeprom->address_bits <= LONG_ADDRESS_BITS, "address_bits");
    walk_require(walk, eeprom->busy_until >= 0 && eeprom->busy_until - WRITE_CYCLES <= now,
                 "busy_until");
    walk_require(walk, eeprom->received < request_bits(LONG_ADDRESS_BITS, false), "received");
    walk_require(walk, eeprom->to_send <= REPLY_BITS, "to_send");
    walk_leave(walk);
}
