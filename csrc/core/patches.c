/* Changing the ROM of a machine that has begun to run. */
#include "gba/patches.h"

#include "core/bus/access.h"
#include "core/image.h"

uint8_t *gba_image_edit(GbaImage *image) {
    shared_code_clear(&image->code, image->size);
    return image->data;
}

void gba_set_rom(Gba *gba, GbaImage *rom) {
    gba->rom_image = rom;
    gba->rom = rom->data;
    gba->fast.made_for = UINT64_MAX; /* the direct maps point into the old image */
    bus_refresh_tables(gba);
    code_cache_clear(gba);
}

void gba_refetch_rom(Gba *gba) {
    Cpu *cpu = &gba->hw.cpu;
    if (cpu->progress.jumps || cpu->decoded_as_arm)
        return;
    unsigned size = cpu_opcode_size(cpu);
    /* An instruction that has begun must end as it began. */
    for (unsigned i = cpu->stage != STAGE_EXECUTE; i < COUNT_OF(cpu->opcodes); i++) {
        u32 address = cpu->r[PC] + i * size;
        if (gba_locate(gba, address).region == GBA_REGION_ROM)
            cpu->opcodes[i] = bus_peek_opcode(gba, address, size);
    }
}
