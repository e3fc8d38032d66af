/* Which bits of which register go where. GBATEK, "GBA I/O Map". */
#include "core/io/io.h"

#include "core/bus/video.h"
#include "core/machine.h"

enum {
    MEMORY_CONTROL = 0x800, /* repeats every 64 KiB */
    DEBUG_PORTS = 0x04FFF000,
    HALTCNT_STOP = 0x80,
};

typedef struct {
    u16 readable, writable;
} Masks;

/* By halfword. The second row has the upper halves of the 32-bit registers. */
static const Masks register_masks[2][IO_SIZE / 2] = {
#define X(name, offset, size, readable, writable)                                                  \
    [0][offset / 2] = {readable & 0xFFFF, writable & 0xFFFF},                                      \
                 [1][offset / 2 + 1] = {(u32)readable >> 16, (u32)writable >> 16},
    IO_REGISTERS(X)
#undef X
};

static const GbaRegister registers[] = {
#define X(name, offset, size, readable, writable) {#name, offset, size},
    IO_REGISTERS(X) IO_ALIASES(X)
#undef X
};

const GbaRegister *gba_io_registers(size_t *count) {
    *count = COUNT_OF(registers);
    return registers;
}

static u16 readable_bits(u32 offset) {
    return register_masks[0][offset / 2].readable | register_masks[1][offset / 2].readable;
}

static u16 writable_bits(u32 offset) {
    return register_masks[0][offset / 2].writable | register_masks[1][offset / 2].writable;
}

/* A word with anything readable in it drives the whole bus, with zeros where it has no bits. */
bool io_answers(u32 address) {
    u32 offset = address - IO_BASE;
    if (offset >= IO_SIZE)
        return false;
    return readable_bits(offset & ~3u) | readable_bits((offset & ~3u) + 2);
}

static bool is_sound(u32 offset) {
    return offset >= REG_SOUND1CNT_L && offset < REG_FIFO_A;
}

static bool is_timer(u32 offset) {
    return offset >= REG_TM0CNT_L && offset <= REG_TM3CNT_H;
}

static bool is_serial(u32 offset) {
    return offset >= REG_SIOMULTI0 && offset <= REG_JOYSTAT && (offset & ~3u) != REG_KEYINPUT;
}

static u16 read_register(Gba *gba, u32 offset, Time *stable_until) {
    switch (offset) {
    case REG_DISPSTAT: return display_read_dispstat(gba, gba->hw.now, stable_until);
    case REG_VCOUNT: return display_read_vcount(gba->hw.now, stable_until);
    case REG_KEYINPUT: return keypad_read(&gba->hw.keypad);
    case REG_IF: return irq_read_flags(gba, stable_until);
    case REG_TM0CNT_L:
    case REG_TM1CNT_L:
    case REG_TM2CNT_L:
    case REG_TM3CNT_L: return timer_read_counter(gba, (offset - REG_TM0CNT_L) / 4, stable_until);
    default:
        if (is_serial(offset))
            return serial_read(gba, offset);
        if (!is_sound(offset))
            return IO_AT(gba, offset);
        *stable_until = gba->hw.now;
        timers_sync(gba);
        return apu_read(gba, offset);
    }
}

static u16 read_halfword(Gba *gba, u32 address, Time *stable_until) {
    u32 offset = address - IO_BASE;
    if (io_answers(address))
        return read_register(gba, offset, stable_until) & readable_bits(offset);
    u16 value;
    if (address >= DEBUG_PORTS && debug_port_read(gba, address, &value))
        return value;
    u32 word = (offset & 0xFFFC) == MEMORY_CONTROL ? gba->hw.bus.memory_control : bus_open(gba);
    return (u16)(word >> 8 * (address & 2));
}

u32 io_read(Gba *gba, u32 address, unsigned size, Time *stable_until) {
    u32 low = read_halfword(gba, address & ~1u, stable_until);
    if (size == 4)
        return low | (u32)read_halfword(gba, address + 2, stable_until) << 16;
    return size == 2 ? low : bits(low, 8 * (address & 1), 8);
}

uint16_t gba_io_peek(Gba *gba, uint32_t offset) {
    offset &= ~1u;
    if (offset >= IO_SIZE)
        return 0;
    Keypad keypad = gba->hw.keypad; /* a look is not a read: the frame may still count as lagged */
    Time unused = NEVER;
    u16 readable = readable_bits(offset);
    u16 value = readable ? read_register(gba, offset, &unused) & readable : IO_AT(gba, offset);
    gba->hw.keypad = keypad;
    return value;
}

static void write_picture_register(Gba *gba, u32 offset, u16 value) {
    video_catch_up(gba, gba->hw.now);
    IO_AT(gba, offset) = value;
    ppu_register_written(gba, offset);
}

/* Only the BIOS may write POSTFLG and HALTCNT (NanoBoyAdvance's haltcnt test). */
static void write_power_control(Gba *gba, u16 value, u16 mask) {
    if (!cpu_runs_bios(&gba->hw.cpu))
        return;
    IO(gba, POSTFLG) |= value & mask & writable_bits(REG_POSTFLG);
    if (mask >> 8)
        machine_set_sleep(gba, (value >> 8) & HALTCNT_STOP ? STOPPED : HALTED);
}

/* `mask` has the bytes that are written. */
static void write_halfword(Gba *gba, u32 offset, u16 written, u16 mask) {
    u16 value = (u16)merge_bits(IO_AT(gba, offset), written, mask & writable_bits(offset));
    if (offset == REG_DISPSTAT) {
        display_write_dispstat(gba, value);
    } else if (offset <= REG_BLDY) {
        write_picture_register(gba, offset, value);
    } else if (is_sound(offset)) {
        timers_sync(gba);
        apu_write(gba, offset, written, mask);
        timers_schedule(gba);
    } else if (offset <= REG_DMA3CNT_H && offset >= REG_DMA0SAD &&
               (offset - REG_DMA0SAD) % DMA_STRIDE == REG_DMA0CNT_H - REG_DMA0SAD) {
        dma_write_control(gba, (offset - REG_DMA0SAD) / DMA_STRIDE, value);
    } else if (is_timer(offset)) {
        timer_write(gba, offset, value);
    } else if (is_serial(offset)) {
        serial_write(gba, offset, value);
    } else if (offset == REG_IE || offset == REG_IME) {
        irq_write(gba, offset, value);
    } else if (offset == REG_IF) {
        irq_write(gba, offset, written & mask);
    } else if (offset == REG_WAITCNT) {
        bus_write_waitcnt(gba, value);
    } else if (offset == REG_POSTFLG) {
        write_power_control(gba, written, mask);
    } else {
        IO_AT(gba, offset) = value;
        if (offset == REG_KEYCNT)
            keypad_check_irq(gba);
    }
}

void io_write(Gba *gba, u32 address, u32 value, unsigned size) {
    u32 offset = address - IO_BASE, word_offset = offset & ~3u;
    unsigned shift = 8 * (address & 3);
    u32 mask = (size == 4 ? ~0u : (1u << 8 * size) - 1) << shift, word = value << shift & mask;
    if (word_offset == REG_FIFO_A || word_offset == REG_FIFO_B) {
        timers_sync(gba);
        apu_write_fifo(gba, word_offset == REG_FIFO_B, word, mask);
        timers_schedule(gba);
    } else if (offset < IO_SIZE) {
        if (mask & 0xFFFF)
            write_halfword(gba, word_offset, (u16)word, (u16)mask);
        if (mask >> 16)
            write_halfword(gba, word_offset + 2, (u16)(word >> 16), (u16)(mask >> 16));
    } else if ((word_offset & 0xFFFF) == MEMORY_CONTROL) {
        bus_write_memory_control(gba, merge_bits(gba->hw.bus.memory_control, word, mask));
    } else if (address >= DEBUG_PORTS) {
        debug_port_write(gba, address, word >> shift, size);
    }
}

/* What the BIOS leaves. */
void io_reset(Gba *gba) {
    memset(gba->hw.io, 0, sizeof gba->hw.io);
    IO(gba, DISPCNT) = 0x0080;
    IO(gba, BG2PA) = IO(gba, BG2PD) = IO(gba, BG3PA) = IO(gba, BG3PD) = 0x0100;
    IO(gba, SOUNDBIAS) = 0x0200;
    IO(gba, RCNT) = 0x8000;
    IO(gba, POSTFLG) = 1;
}
