/* The machine: hardware state, the caches derived from it, and what the host attached. */
#ifndef CORE_MACHINE_H
#define CORE_MACHINE_H

#include "core/apu/apu.h"
#include "core/base.h"
#include "core/bus/bus.h"
#include "core/bus/registers.h"
#include "core/cart/cart.h"
#include "core/cpu/cpu.h"
#include "core/cpu/fast/code_cache.h"
#include "core/cpu/fast/fast.h"
#include "core/debug/debug.h"
#include "core/dma/dma.h"
#include "core/ppu/display.h"
#include "core/ppu/ppu.h"
#include "core/scheduler.h"
#include "core/sio/serial.h"
#include "core/system/irq.h"
#include "core/system/keypad.h"
#include "core/system/timer.h"

/* Everything that decides the future. It has no pointers, so a snapshot is a copy. */
typedef struct {
    Cpu cpu;
    Time now;
    Bus bus;
    Irq irq;
    Dma dma;
    Timers timers;
    Display display;
    Keypad keypad;
    Serial serial;
    u16 io[IO_SIZE / 2];
    /* What was last written to the display's registers and the FIFOs, in full. Only gba_io_peek
     * reads it. */
    u16 io_written[(REG_FIFO_B + 4) / 2];
    Ppu ppu;
    Apu apu;
    Cart cart;
    DebugPort debug_port;
    u64 ram_seed; /* gba_dirty_ram's, plus 1; 0 if RAM starts as zeros */

    _Alignas(16) u8 palette[GBA_PALETTE_SIZE];
    u8 oam[GBA_OAM_SIZE];
    u8 vram[GBA_VRAM_SIZE];
    u8 ram[RAM_SIZE]; /* EWRAM, then IWRAM */
    Pictures pictures;
    u8 save[SAVE_LIMIT]; /* last, so that a copy can stop at cart_save_size */
} Hardware;

struct Gba {
    Hardware hw;

    /* Derived from `hw`: machine_state_replaced rebuilds them. */
    Scheduler scheduler;
    Time timers_quiet_until; /* no timer overflows or changes its settings before this */
    u16 unscheduled_irqs;    /* see irq_choose_timely */
    DmaListeners dma_listeners;
    BusTables bus;
    FastTables fast;
    CodeCache code;
    Renderer renderer;
    Contention contention;
    u8 ram_marks[RAM_SIZE / 4 +
                 8]; /* why a word of RAM is off the fast path: MARK_*. Read by eights. */

    /* The host's. */
    void *allocation; /* that holds this struct */
    GbaImage *rom_image, *bios_image;
    const u8 *rom, *bios;
    u32 rom_size; /* 0 for a multiboot image */
    bool multiboot;
    unsigned shortcuts;
    AudioOutput audio;
    Debugger debugger;
    Plug *plug; /* NULL without a link cable */

    /* The run in progress. */
    FastRun fast_run;
    bool render;
    bool announced; /* debug_on_execute has seen the instruction that is about to execute */
    bool executed;  /* GBA_RUN_INSTRUCTION's instruction has begun */
    unsigned stops; /* GBA_STOP_* */
};

/* Ends the run at the next point where it can stop. */
static inline void machine_request_stop(Gba *gba) {
    gba->stops |= GBA_STOP_WATCH;
}

/* Call before touching a device, whenever time has passed. */
static inline void machine_run_due_events(Gba *gba) {
    if (UNLIKELY(gba->hw.now >= gba->scheduler.next))
        scheduler_run_due(gba);
}

static inline bool machine_takes_shortcut(const Gba *gba, unsigned shortcut) {
    return gba->shortcuts & shortcut;
}

/* Halts, stops or wakes the CPU. */
void machine_set_sleep(Gba *gba, Sleep sleep);
/* Brings every device that lags up to hw.now, so that equal machines have equal state. */
void machine_settle(Gba *gba);

/* hw.ram from here on holds the BIOS's stacks and variables, which every way of booting clears. */
enum { RAM_CLEARED_BY_BIOS = RAM_SIZE - 0x200 };
/* At power-on: how many bytes of hw.ram a multiboot image fills, and a word outside it. */
u32 machine_image_in_ram(const Gba *gba);
u32 machine_ram_at_power_on(const Gba *gba, u32 offset);

/* Call after `hw` was overwritten. */
void machine_state_replaced(Gba *gba);
/* Call after the debugger's regions or marks changed, and with `code` if decoded code may
 * depend on the change. */
void machine_watches_changed(Gba *gba, bool code);
/* Names every field of the hardware. */
void machine_walk(StateWalk *walk, Hardware *hw);

#endif
