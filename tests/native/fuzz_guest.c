/* Any bytes as a cartridge, on the exact stepper and with shortcuts. State, pictures, sound and
 * watches must agree, and every state that a guest can reach must load again. */
#include "fuzz.h"

enum { WATCHES = 3, SAMPLES = 4096 };

/* Only what the binding lets through. */
static GbaWatch *watch_from(Input *input, Gba *gba) {
    GbaTrigger trigger = {.kind = take(input, 1) % 16, .text = "a"};
    GbaLocation place = gba_locate(gba, (uint32_t)take(input, 4));
    uint32_t number = (uint32_t)take(input, 1), size = 1u << number % 3;
    if (trigger.kind <= GBA_TRIGGER_EQUALS) {
        if (place.region == GBA_REGION_NONE || place.remaining < size)
            return NULL;
        trigger.start = place.canonical;
        trigger.size = trigger.kind == GBA_TRIGGER_EXEC ? 0 : size;
        trigger.value = trigger.kind == GBA_TRIGGER_EQUALS ? number / 3 : 0;
    } else if (trigger.kind == GBA_TRIGGER_SWI) {
        trigger.size = 256;
    } else if (trigger.kind == GBA_TRIGGER_SCANLINE) {
        trigger.start = number % GBA_LINES;
    } else if (trigger.kind == GBA_TRIGGER_LOG) {
        trigger.size = number % 2;
    } else if (trigger.kind == GBA_TRIGGER_FAULT) {
        trigger.value = ((1 << GBA_FAULT_CRASH) - 1) | (number % 2 ? GBA_FAULT_ONCE : 0);
    } else if (trigger.kind >= GBA_TRIGGER_CYCLE) {
        return NULL;
    }
    GbaWatch *watch = gba_watch_new(&trigger, 0, 4, NULL);
    REQUIRE(gba_watch_arm(watch, gba));
    return watch;
}

static void require_same_hits(const GbaWatch *exact, const GbaWatch *fast) {
    REQUIRE(gba_watch_count(exact) == gba_watch_count(fast));
    for (size_t i = 0; i < gba_watch_events_kept(exact); i++) {
        const GbaEvent *expected = gba_watch_event(exact, i), *event = gba_watch_event(fast, i);
        REQUIRE(event->cycle == expected->cycle && event->pc == expected->pc);
        REQUIRE(event->address == expected->address && event->value == expected->value);
    }
}

static void require_same_sound(Gba *exact, Gba *fast) {
    static int16_t expected[2 * SAMPLES], samples[2 * SAMPLES];
    size_t count = gba_audio_read(exact, expected, SAMPLES);
    REQUIRE(gba_audio_read(fast, samples, SAMPLES) == count);
    REQUIRE(!memcmp(samples, expected, 2 * count * sizeof *samples));
}

/* A new machine that has loaded the state file of `gba`. */
static Gba *successor_of(const Gba *gba, const Guest *guest) {
    char fault[GBA_FAULT_SIZE];
    Gba *successor = gba_new(guest->rom, builtin_bios(), guest->multiboot);
    Fields fields = fields_of(gba, true);
    GbaSnapshot *snapshot = gba_snapshot_decode(successor, fields.data, fields.size, fault);
    if (!snapshot)
        fail(fault, __FILE__, __LINE__);
    gba_snapshot_restore(successor, snapshot);
    gba_snapshot_free(snapshot);
    free(fields.data);
    return successor;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input = {data, size};
    Input triggers = take_part(&input, 6 * WATCHES);
    Guest guest = guest_take(&input);
    Gba *exact = guest_start(&guest, 0), *fast = guest_start(&guest, guest.shortcuts);
    GbaWatch *watches[WATCHES][2];
    for (int i = 0; i < WATCHES; i++) {
        Input again = triggers;
        watches[i][0] = watch_from(&again, exact);
        watches[i][1] = watch_from(&triggers, fast);
    }

    uint64_t middle = gba_cycles(exact) + guest.cycles[0], end = middle + guest.cycles[1];
    run_to(exact, middle);
    run_to(fast, middle);
    Gba *successor = successor_of(fast, &guest);
    run_to(exact, end);
    run_to(fast, end);
    run_to(successor, end);

    require_equal(exact, fast);
    require_equal(exact, successor);
    require_same_sound(exact, fast);
    for (int i = 0; i < WATCHES; i++) {
        if (watches[i][0]) {
            require_same_hits(watches[i][0], watches[i][1]);
            gba_watch_free(watches[i][0]);
            gba_watch_free(watches[i][1]);
        }
    }
    gba_free(successor);
    gba_free(exact);
    gba_free(fast);
    gba_image_free(guest.rom);
    return 0;
}
