/* AGBPrint, by which programs print on Nintendo's development cartridges.
 *
 * Such a cartridge has a ring of text in its ROM area, with a block of four halfwords that says how
 * far it has been filled and emptied, and a function that sends it. The program adds a character by
 * changing its halfword and moving `put` on. Only that halfword is kept here, and the text goes
 * straight to the log. */
#include "core/debug/watch.h"

enum {
    RING_SIZE = 0x10000,
    RING = 0x09FD0000,
    FLUSH_FUNCTION = 0x09FE209C,
    BLOCK = 0x09FE20F8,
    PROTECT = 0x09FE2FFE,
    UNPROTECTED = 0x20,
    THUMB_RETURN = 0x4770, /* bx lr */
};
enum { REQUEST, BANK, GET, PUT };

bool agb_print_owns(const Gba *gba, u32 address) {
    const AgbPrint *port = &gba->hw.debug_port.agb_print;
    if (address - ROM_BASE < gba->rom_size)
        return false;
    return address == PROTECT ||
           (port->present && (address - RING < RING_SIZE || address == FLUSH_FUNCTION ||
                              address - BLOCK < sizeof port->block));
}

u16 agb_print_read(const Gba *gba, u32 address) {
    const AgbPrint *port = &gba->hw.debug_port.agb_print;
    if (address - BLOCK < sizeof port->block)
        return port->block[(address - BLOCK) / 2];
    return address == FLUSH_FUNCTION ? THUMB_RETURN : address == PROTECT ? 0 : port->text;
}

void agb_print_write(Gba *gba, u32 address, u16 value) {
    AgbPrint *port = &gba->hw.debug_port.agb_print;
    if (address == PROTECT) {
        port->present |= value == UNPROTECTED;
    } else if (address - BLOCK < sizeof port->block) {
        unsigned field = (address - BLOCK) / 2, put = port->block[PUT];
        if (field == PUT && value == (u16)(put + 1))
            print_character(gba, (char)(port->text >> 8 * (put & 1)));
        port->block[field] = value;
    } else {
        port->text = value;
    }
}

void agb_print_flush(Gba *gba) {
    DebugPort *port = &gba->hw.debug_port;
    port->agb_print.block[GET] = port->agb_print.block[PUT];
    if (port->nocash_length)
        print_character(gba, '\n');
}

bool agb_print_runs_at(Gba *gba, u32 address) {
    if (address != FLUSH_FUNCTION || !agb_print_owns(gba, address))
        return false;
    agb_print_flush(gba);
    return true;
}
