/* A machine's life: creation, reset, and taking on another state. */
#include "core/machine.h"

#include <stdlib.h>

#include "core/bus/io.h"
#include "core/image.h"

enum {
    /* Far beyond any run (2,000 years), and far enough from NEVER that sums cannot reach it. */
    LATEST_TIME_BITS = 60,
};

static void schedule_all(Gba *gba) {
    Scheduler *scheduler = &gba->scheduler;
    for (int event = 0; event < EVENT_COUNT; event++)
        scheduler->deadlines[event] = NEVER;
    serial_state_replaced(gba);
    dma_find_listeners(gba);
    dma_schedule(gba);
    timers_schedule(gba);
    display_schedule(gba);
}

void machine_state_replaced(Gba *gba) {
    gba->announced = false;
    bus_refresh_tables(gba);
    schedule_all(gba);
    code_cache_check(gba, 0, RAM_SIZE);
    ppu_state_replaced(gba);
    debug_restart(gba);
}

void machine_watches_changed(Gba *gba, bool code) {
    bus_refresh_tables(gba);
    if (code)
        code_cache_clear(gba);
}

void gba_notice_host_writes(Gba *gba) {
    code_cache_check(gba, 0, RAM_SIZE);
    ppu_notice_host_writes(gba);
}

/* It starts in the BIOS, which waits for a program from the link cable. */
static bool has_no_program(const Gba *gba) {
    return gba->multiboot && !gba->rom_image->size;
}

/* A multiboot image has an entry of its own after the header (GBATEK, "GBA Cartridge Header"). One
 * that was built without either starts at its first word. */
static u32 entry_point(const Gba *gba) {
    enum { FIXED_BYTE = 0xB2, FIXED_VALUE = 0x96, ARM_BRANCH = 0xEA };
    if (!gba->multiboot)
        return ROM_BASE;
    if (has_no_program(gba))
        return 0;
    u32 opcode = load32(gba->hw.ram + CART_HEADER_SIZE);
    bool has_entry =
        opcode >> 24 == ARM_BRANCH || (opcode && gba->hw.ram[FIXED_BYTE] == FIXED_VALUE);
    return EWRAM_BASE + (has_entry ? CART_HEADER_SIZE : 0);
}

u32 machine_image_in_ram(const Gba *gba) {
    return gba->multiboot ? (u32)MIN(gba->rom_image->size, GBA_EWRAM_SIZE) : 0;
}

/* The mixing function is SplitMix64's. Recordings that reset depend on it, so it never changes. */
u32 machine_ram_at_power_on(const Gba *gba, u32 offset) {
    if (!gba->hw.ram_seed)
        return 0;
    u64 z = (gba->hw.ram_seed << 20 | offset) * 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return (u32)(z ^ z >> 31);
}

/* The hardware is all zeros, but for the cartridge, the buttons and the seed. */
static void power_on(Gba *gba) {
    Hardware *hw = &gba->hw;
    for (u32 offset = 0; hw->ram_seed && offset < RAM_CLEARED_BY_BIOS; offset += 4)
        store32(hw->ram + offset, machine_ram_at_power_on(gba, offset));
    if (gba->multiboot)
        memcpy(hw->ram, gba->rom, machine_image_in_ram(gba));

    io_reset(gba);
    if (has_no_program(gba))
        IO(gba, POSTFLG) = 0;
    bus_reset(gba);
    dma_reset(gba);
    timers_reset(gba);
    serial_reset(gba);
    display_reset(gba);
    ppu_reset(gba);
    apu_reset(gba);
    cpu_reset(gba, entry_point(gba));
    machine_state_replaced(gba);
}

Gba *gba_new(GbaImage *rom, GbaImage *bios, bool multiboot) {
    /* It has fields that need more alignment than calloc gives. aligned_alloc would not zero its
     * pages lazily, and Windows has none. */
    enum { CACHE_LINE = 64 };
    _Static_assert(_Alignof(Gba) <= CACHE_LINE, "a cache line is alignment enough");
    u8 *allocation = calloc(1, sizeof(Gba) + CACHE_LINE);
    if (!allocation)
        return NULL;
    Gba *gba = (Gba *)(void *)(allocation + CACHE_LINE - (uintptr_t)allocation % CACHE_LINE);
    gba->allocation = allocation;
    gba->rom_image = rom;
    gba->rom = rom->data;
    gba->rom_size = multiboot ? 0 : (u32)rom->size;
    gba->multiboot = multiboot;
    gba->shortcuts = GBA_SHORTCUT_ALL;
    gba_set_bios(gba, bios);
    cart_init(gba);
    power_on(gba);
    return gba;
}

void gba_free(Gba *gba) {
    if (!gba)
        return;
    code_cache_clear(gba);
    ppu_free(gba);
    apu_free(gba);
    debug_free(gba);
    free(gba->allocation);
}

void gba_reset(Gba *gba) {
    Hardware *hw = &gba->hw;
    cart_reset(gba);
    Cart cart = hw->cart;
    u16 pressed = hw->keypad.pressed;
    u64 ram_seed = hw->ram_seed;
    memset(hw, 0, offsetof(Hardware, save));
    hw->ram_seed = ram_seed;
    hw->cart = cart;
    hw->keypad.pressed = pressed;
    power_on(gba);
}

void gba_dirty_ram(Gba *gba, uint32_t seed) {
    gba->hw.ram_seed = (u64)seed + 1;
    gba_reset(gba);
}

void gba_set_bios(Gba *gba, GbaImage *bios) {
    if (bios == gba->bios_image)
        return;
    gba->bios_image = bios;
    gba->bios = bios->data;
    code_cache_clear(gba);
}

void gba_set_shortcuts(Gba *gba, unsigned shortcuts) {
    gba->shortcuts = shortcuts & GBA_SHORTCUT_ALL;
    code_cache_clear(gba);
    timers_schedule(gba);
    display_schedule(gba);
    ppu_notice_host_writes(gba);
}

unsigned gba_shortcuts(const Gba *gba) {
    return gba->shortcuts;
}

/* Walks a device's fields under its own name. */
#define WALK_PART(name, call) (walk_enter(walk, name, -1), call, walk_leave(walk))

void machine_walk(StateWalk *walk, Hardware *hw) {
    WALK(walk, "now", hw->now);
    bool plausible = hw->now >= 0 && hw->now >> LATEST_TIME_BITS == 0;
    walk_require(walk, plausible, "now");
    Time now = plausible ? hw->now : 0;

    WALK_PART("cpu", cpu_walk(walk, &hw->cpu, now));
    WALK_PART("bus", bus_walk(walk, &hw->bus, now));
    WALK_PART("irq", irq_walk(walk, &hw->irq, now));
    WALK_PART("dma", dma_walk(walk, &hw->dma, now));
    WALK_PART("timers", timers_walk(walk, &hw->timers, now));
    WALK_PART("display", display_walk(walk, &hw->display, now));
    WALK_PART("keypad", keypad_walk(walk, &hw->keypad));
    WALK_PART("serial", serial_walk(walk, &hw->serial, now));
    WALK_PART("ppu", ppu_walk(walk, &hw->ppu, &hw->pictures));
    WALK_PART("apu", apu_walk(walk, &hw->apu, now));
    WALK_PART("cart", cart_walk(walk, &hw->cart, hw->save, now));
    WALK_PART("debug_port", debug_port_walk(walk, &hw->debug_port));

    if (hw->ram_seed || walk_includes_output(walk))
        WALK(walk, "ram_seed", hw->ram_seed);
    WALK_ARRAY(walk, "io", hw->io);
    if (walk_includes_output(walk))
        WALK_ARRAY(walk, "io_written", hw->io_written);
    WALK_ARRAY(walk, "palette", hw->palette);
    WALK_ARRAY(walk, "oam", hw->oam);
    WALK_ARRAY(walk, "vram", hw->vram);
    walk_field(walk, "ewram", hw->ram, 1, GBA_EWRAM_SIZE);
    walk_field(walk, "iwram", hw->ram + RAM_IWRAM, 1, GBA_IWRAM_SIZE);
}
