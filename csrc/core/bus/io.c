/* Which bits of which register go where. GBATEK, "GBA I/O Map". */
#include "core/bus/io.h"

#include "core/bus/video.h"
#include "core/machine.h"

enum {
    MEMORY_CONTROL = 0x800, /* repeats every 64 KiB */
    DEBUG_PORTS = 0x04FFF000,
    HALTCNT_STOP = 0x80,
};

/* Who deals with a register. */
typedef enum {
    ROUTE_NOWHERE,
    ROUTE_MEMORY, /* it only holds its value */
    ROUTE_PICTURE,
    ROUTE_DISPSTAT,
    ROUTE_VCOUNT,
    ROUTE_SOUND,
    ROUTE_FIFO,
    ROUTE_DMA_CONTROL,
    ROUTE_TIMER_COUNT,
    ROUTE_TIMER_CONTROL,
    ROUTE_SERIAL,
    ROUTE_KEYINPUT,
    ROUTE_KEYCNT,
    ROUTE_IRQ_ENABLE,
    ROUTE_IF,
    ROUTE_WAITCNT,
    ROUTE_POWER,
} Route;

typedef struct {
    u16 readable, writable;
    Route route;
} Port;

/* By halfword. A register without an upper half puts that entry past the end of the I/O area. */
/* clang-format off */
static const Port ports[IO_SIZE] = {
#define X(name, offset, size, readable, writable, route)                                           \
    [offset / 2] = {readable & 0xFFFF, writable & 0xFFFF, ROUTE_##route},                          \
    [(offset + (size == 4 ? 2 : IO_SIZE)) / 2] = {readable >> 16, writable >> 16, ROUTE_##route},
    IO_REGISTERS(X)
#undef X
};
/* clang-format on */

static const GbaRegister registers[] = {
#define X(name, offset, size, readable, writable, route) {#name, offset, size},
    IO_REGISTERS(X) IO_ALIASES(X)
#undef X
};

const GbaRegister *gba_io_registers(size_t *count) {
    *count = COUNT_OF(registers);
    return registers;
}

/* A word with anything readable in it drives the whole bus, with zeros where it has no bits. */
bool io_answers(u32 address) {
    u32 offset = (address & ~3u) - IO_BASE;
    return offset < IO_SIZE && (ports[offset / 2].readable | ports[offset / 2 + 1].readable);
}

ALWAYS_INLINE u16 read_unmasked(Gba *gba, u32 offset, Time *stable_until) {
    switch (ports[offset / 2].route) {
    case ROUTE_DISPSTAT: return display_read_dispstat(gba, gba->hw.now, stable_until);
    case ROUTE_VCOUNT: return display_read_vcount(gba->hw.now, stable_until);
    case ROUTE_KEYINPUT: return keypad_read(&gba->hw.keypad);
    case ROUTE_IF: return irq_read_flags(gba, stable_until);
    case ROUTE_SERIAL: return serial_read(gba, offset);
    case ROUTE_TIMER_COUNT:
        return timer_read_counter(gba, (offset - REG_TM0CNT_L) / 4, stable_until);
    case ROUTE_SOUND:
        *stable_until = gba->hw.now;
        timers_sync(gba);
        return apu_read(gba, offset);
    default: return IO_AT(gba, offset);
    }
}

u16 io_read_halfword(Gba *gba, u32 offset, Time *stable_until) {
    return read_unmasked(gba, offset, stable_until) & ports[offset / 2].readable;
}

static u16 read_beyond_registers(Gba *gba, u32 address) {
    u16 value;
    if (address >= DEBUG_PORTS && debug_port_read(gba, address, &value))
        return value;
    u32 word = (address & 0xFFFC) == MEMORY_CONTROL ? gba->hw.bus.memory_control : bus_open(gba);
    return (u16)(word >> 8 * (address & 2));
}

u32 io_read(Gba *gba, u32 address, unsigned size, Time *stable_until) {
    if (io_answers(address))
        return io_read_register(gba, address - IO_BASE, size, stable_until);
    u32 low = read_beyond_registers(gba, address & ~1u);
    if (size == 4)
        return low | (u32)read_beyond_registers(gba, address + 2) << 16;
    return size == 2 ? low : bits(low, 8 * (address & 1), 8);
}

uint16_t gba_io_peek(Gba *gba, uint32_t offset) {
    offset &= ~1u;
    if (offset >= IO_SIZE)
        return 0;
    Keypad keypad = gba->hw.keypad; /* a look is not a read: the frame may still count as lagged */
    Time unused = NEVER;
    u16 value =
        ports[offset / 2].readable ? io_read_halfword(gba, offset, &unused) : IO_AT(gba, offset);
    gba->hw.keypad = keypad;
    return value;
}

NOINLINE static void write_picture_register(Gba *gba, u32 offset, u16 value) {
    video_catch_up(gba, gba->hw.now);
    IO_AT(gba, offset) = value;
    ppu_register_written(gba, offset);
}

/* Only the BIOS may write POSTFLG and HALTCNT (NanoBoyAdvance's haltcnt test). */
static void write_power_control(Gba *gba, u16 value, u16 mask) {
    if (!cpu_runs_bios(&gba->hw.cpu))
        return;
    IO(gba, POSTFLG) |= value & mask & ports[REG_POSTFLG / 2].writable;
    if (mask >> 8)
        machine_set_sleep(gba, (value >> 8) & HALTCNT_STOP ? STOPPED : HALTED);
}

NOINLINE static void write_sound_register(Gba *gba, u32 offset, u16 value, u16 mask) {
    timers_sync(gba);
    apu_write(gba, offset, value, mask);
    timers_schedule(gba);
}

/* `mask` has the bytes that are written. */
void io_write_halfword(Gba *gba, u32 offset, u16 written, u16 mask) {
    const Port *port = &ports[offset / 2];
    u16 value = (u16)merge_bits(IO_AT(gba, offset), written, mask & port->writable);
    switch (port->route) {
    case ROUTE_MEMORY: IO_AT(gba, offset) = value; break;
    case ROUTE_PICTURE: write_picture_register(gba, offset, value); break;
    case ROUTE_DISPSTAT: display_write_dispstat(gba, value); break;
    case ROUTE_SOUND: write_sound_register(gba, offset, written, mask); break;
    case ROUTE_DMA_CONTROL:
        dma_write_control(gba, (offset - REG_DMA0SAD) / DMA_STRIDE, value);
        break;
    case ROUTE_TIMER_COUNT:
    case ROUTE_TIMER_CONTROL: timer_write(gba, offset, value); break;
    case ROUTE_SERIAL: serial_write(gba, offset, value); break;
    case ROUTE_KEYCNT:
        IO(gba, KEYCNT) = value;
        keypad_check_irq(gba);
        break;
    case ROUTE_IRQ_ENABLE: irq_write_enable(gba, offset, value); break;
    case ROUTE_IF: irq_acknowledge(gba, written & mask); break;
    case ROUTE_WAITCNT: bus_write_waitcnt(gba, value); break;
    case ROUTE_POWER: write_power_control(gba, written, mask); break;
    default: break;
    }
}

void io_write_fifo(Gba *gba, unsigned fifo, u32 value, u32 mask) {
    timers_sync_overflows(gba);
    /* A fuller FIFO asks later, and a deadline that comes early does no harm. */
    if (!apu_write_fifo(gba, fifo, value, mask))
        timers_schedule(gba);
}

void io_write(Gba *gba, u32 address, u32 value, unsigned size) {
    u32 word_offset = (address & ~3u) - IO_BASE;
    unsigned shift = 8 * (address & 3);
    u32 mask = ~0u >> (32 - 8 * size) << shift, word = value << shift & mask;
    if (word_offset < IO_SIZE) {
        io_write_register(gba, address - IO_BASE, value, size);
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
