/* Any cartridge on linked machines, from any state of the cable that the check lets through. A
 * whole run with shortcuts and a sliced, shuffled one on the exact stepper must agree. */
#include "fuzz.h"
#include "gba/link.h"

enum { CHANGES = 2, SETTINGS = 4, SIOCNT = 0x128, SIODATA8 = 0x12A, RCNT = 0x134 };

typedef struct {
    Gba *machines[GBA_CABLE_PLUGS];
    GbaCable *cable;
} Link;

static void change_fields(GbaCable *cable, unsigned count, Input *input) {
    int64_t fields[GBA_CABLE_FIELDS];
    gba_cable_save(cable, fields);
    REQUIRE(gba_cable_check(fields, count));
    for (int i = 0; i < CHANGES; i++) {
        uint64_t index = take(input, 1), shift = take(input, 1) % 64;
        uint64_t amount = (uint64_t)(int8_t)take(input, 1) << shift;
        if (index < GBA_CABLE_FIELDS)
            fields[index] = (int64_t)((uint64_t)fields[index] + amount);
    }
    if (gba_cable_check(fields, count))
        gba_cable_load(cable, fields);
}

static int64_t last_meeting(const GbaCable *cable) {
    int64_t fields[GBA_CABLE_FIELDS];
    gba_cable_save(cable, fields);
    return fields[0];
}

/* With a `slice`, the machines are asked in a scrambled order. */
static void run_for(GbaCable *cable, unsigned count, int64_t cycles, uint64_t slice) {
    int64_t end = last_meeting(cable) + cycles;
    for (uint32_t call = 0; last_meeting(cable) < end; call++) {
        unsigned machine = slice ? scramble(call) % count : gba_cable_turn(cable);
        gba_cable_run(cable, machine, slice ? slice : UINT64_MAX, GBA_RUN_DRAW);
    }
}

/* Few cartridges would use the port by chance, so the input sets it too. */
static Link play(const Guest *guest, unsigned shortcuts, unsigned count, Input script,
                 uint64_t slice) {
    Link link;
    for (unsigned i = 0; i < count; i++)
        link.machines[i] = guest_start(guest, shortcuts);
    link.cable = gba_cable_new(link.machines, count);
    for (int spell = 0; spell < SETTINGS; spell++) {
        for (unsigned i = 0; i < count; i++) {
            gba_io_write(link.machines[i], RCNT, (uint32_t)take(&script, 2), 2);
            gba_io_write(link.machines[i], SIOCNT, (uint32_t)take(&script, 2), 2);
            gba_io_write(link.machines[i], SIODATA8, i, 2);
        }
        change_fields(link.cable, count, &script);
        run_for(link.cable, count, 1 + guest->cycles[spell % 2] % 10000, slice);
    }
    return link;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input = {data, size};
    unsigned count = 2 + (unsigned)take(&input, 1) % 3;
    uint64_t slice = 1 + take(&input, 1);
    Input script = take_part(&input, SETTINGS * (4 * GBA_CABLE_PLUGS + 3 * CHANGES));
    Guest guest = guest_take(&input);
    Link links[] = {play(&guest, guest.shortcuts, count, script, 0),
                    play(&guest, 0, count, script, slice)};

    REQUIRE(gba_cable_transfer_count(links[0].cable) == gba_cable_transfer_count(links[1].cable));
    for (unsigned i = 0; i < count; i++)
        require_equal(links[0].machines[i], links[1].machines[i]);
    for (size_t which = 0; which < COUNT_OF(links); which++) {
        gba_cable_free(links[which].cable);
        for (unsigned i = 0; i < count; i++)
            gba_free(links[which].machines[i]);
    }
    gba_image_free(guest.rom);
    return 0;
}
