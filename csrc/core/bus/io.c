/* Which bits of which register go where. GBATEK, "GBA I/O Map". */
#include "core/bus/io.h"

#include "core/bus/access.h"

enum {
    MEMORY_CONTROL = 0x800, /* repeats every 64 KiB */
    DEBUG_PORTS = 0x04FFF000,
    HALTCNT_STOP = 0x80,
};

/* Who deals with a register. */
typedef enum {
    DEVICE_NOWHERE,
    DEVICE_MEMORY, /* it only holds its value */
    DEVICE_PICTURE,
    DEVICE_DISPSTAT,
    DEVICE_VCOUNT,
    DEVICE_SOUND,
    DEVICE_FIFO,
    DEVICE_DMA_CONTROL,
    DEVICE_TIMER_COUNT,
    DEVICE_TIMER_CONTROL,
    DEVICE_SERIAL,
    DEVICE_KEYINPUT,
    DEVICE_KEYCNT,
    DEVICE_IRQ_ENABLE,
    DEVICE_IF,
    DEVICE_WAITCNT,
    DEVICE_POWER,
} Device;

/* By halfword. A register without an upper half puts that entry past the end of the I/O area. */
/* clang-format off */
const Port io_ports[IO_SIZE] = {
#define X(name, offset, size, readable, writable, device)                                          \
    [offset / 2] = {readable & 0xFFFF, writable & 0xFFFF, DEVICE_##device},                          \
    [(offset + (size == 4 ? 2 : IO_SIZE)) / 2] = {readable >> 16, writable >> 16, DEVICE_##device},
    IO_REGISTERS(X)
#undef X
};
/* clang-format on */

static const GbaRegister registers[] = {
#define X(name, offset, size, readable, writable, device) {#name, offset, size},
    IO_REGISTERS(X) IO_ALIASES(X)
#undef X
};

const GbaRegister *gba_io_registers(size_t *count) {
    *count = COUNT_OF(registers);
    return registers;
}

ALWAYS_INLINE u16 read_unmasked(Gba *gba, u32 offset, Time *stable_until) {
    switch (io_ports[offset / 2].device) {
    case DEVICE_DISPSTAT: return display_read_dispstat(gba, gba->hw.now, stable_until);
    case DEVICE_VCOUNT: return display_read_vcount(gba->hw.now, stable_until);
    case DEVICE_KEYINPUT: return keypad_read(&gba->hw.keypad);
    case DEVICE_IF: return irq_read_flags(gba, stable_until);
    case DEVICE_SERIAL: return serial_read(gba, offset, stable_until);
    case DEVICE_TIMER_COUNT:
        return timer_read_counter(gba, (offset - REG_TM0CNT_L) / 4, stable_until);
    case DEVICE_SOUND:
        *stable_until = gba->hw.now;
        timers_sync(gba);
        return apu_read(gba, offset);
    default: return IO_AT(gba, offset);
    }
}

u16 io_read_halfword(Gba *gba, u32 offset, Time *stable_until) {
    return read_unmasked(gba, offset, stable_until) & io_ports[offset / 2].readable;
}

u16 io_read_unlisted(Gba *gba, u32 offset) {
    u32 address = IO_BASE + offset;
    u16 value;
    if (address >= DEBUG_PORTS && debug_port_read(gba, address, &value))
        return value;
    u32 word = (address & 0xFFFC) == MEMORY_CONTROL ? gba->hw.bus.memory_control : bus_open(gba);
    return (u16)(word >> 8 * (address & 2));
}

uint16_t gba_io_peek(Gba *gba, uint32_t offset) {
    offset &= ~1u;
    if (offset >= IO_SIZE)
        return 0;
    /* A look is not a read: the frame may still count as lagged, and the UART keeps its byte. */
    Keypad keypad = gba->hw.keypad;
    Uart uart = gba->hw.serial.uart;
    Time unused = NEVER;
    u16 value =
        io_ports[offset / 2].readable ? io_read_halfword(gba, offset, &unused) : IO_AT(gba, offset);
    gba->hw.keypad = keypad;
    gba->hw.serial.uart = uart;
    const Port *port = &io_ports[offset / 2];
    if (!port->readable && (port->device == DEVICE_PICTURE || port->device == DEVICE_FIFO))
        value |= gba->hw.io_written[offset / 2] &
                 (port->device == DEVICE_FIFO ? 0xFFFF : ~port->writable);
    return value;
}

/* Only the BIOS may write POSTFLG and HALTCNT (NanoBoyAdvance's haltcnt test). */
static void write_power_control(Gba *gba, u16 value, u16 mask) {
    if (!cpu_runs_bios(gba))
        return;
    IO(gba, POSTFLG) |= value & mask & io_ports[REG_POSTFLG / 2].writable;
    if (mask >> 8)
        machine_set_sleep(gba, (value >> 8) & HALTCNT_STOP ? STOPPED : HALTED);
}

NOINLINE static void write_sound_register(Gba *gba, u32 offset, u16 value, u16 mask) {
    timers_sync(gba);
    apu_write(gba, offset, value, mask);
    timers_schedule(gba);
}

void io_write_halfword(Gba *gba, u32 offset, u16 written, u16 mask) {
    const Port *port = &io_ports[offset / 2];
    u16 value = (u16)merge_bits(IO_AT(gba, offset), written, mask & port->writable);
    switch (port->device) {
    case DEVICE_MEMORY: IO_AT(gba, offset) = value; break;
    case DEVICE_PICTURE:
        gba->hw.io_written[offset / 2] =
            (u16)merge_bits(gba->hw.io_written[offset / 2], written, mask);
        ppu_write_register(gba, offset, value);
        break;
    case DEVICE_DISPSTAT: display_write_dispstat(gba, value); break;
    case DEVICE_SOUND: write_sound_register(gba, offset, written, mask); break;
    case DEVICE_DMA_CONTROL:
        dma_write_control(gba, (offset - REG_DMA0SAD) / DMA_STRIDE, value);
        break;
    case DEVICE_TIMER_COUNT:
    case DEVICE_TIMER_CONTROL: timer_write(gba, offset, value); break;
    case DEVICE_SERIAL: serial_write(gba, offset, value); break;
    case DEVICE_KEYCNT:
        IO(gba, KEYCNT) = value;
        keypad_check_irq(gba);
        break;
    case DEVICE_IRQ_ENABLE: irq_write_enable(gba, offset, value); break;
    case DEVICE_IF: irq_acknowledge(gba, written & mask); break;
    case DEVICE_WAITCNT: bus_write_waitcnt(gba, value); break;
    case DEVICE_POWER: write_power_control(gba, written, mask); break;
    default: break;
    }
}

void io_write_fifo(Gba *gba, unsigned fifo, u32 value, u32 mask) {
    u16 *written = &gba->hw.io_written[REG_FIFO_A / 2 + 2 * fifo];
    store32(written, merge_bits(load32(written), value, mask));
    timers_sync_overflows(gba);
    /* A fuller FIFO asks later, and a deadline that comes early does no harm. */
    if (!apu_write_fifo(gba, fifo, value, mask))
        timers_schedule(gba);
}

bool io_refill_fifo(Gba *gba, unsigned fifo, const u8 *words) {
    if (!apu_refill_fifo(gba, fifo, words))
        return false;
    store32(&gba->hw.io_written[REG_FIFO_A / 2 + 2 * fifo], load32(words + 12));
    return true;
}

void io_write_unlisted(Gba *gba, u32 offset, u32 value, unsigned size) {
    unsigned shift = 8 * (offset & 3);
    u32 mask = ~0u >> (32 - 8 * size) << shift, word = value << shift & mask;
    if ((offset & 0xFFFC) == MEMORY_CONTROL)
        bus_write_memory_control(gba, merge_bits(gba->hw.bus.memory_control, word, mask));
    else if (IO_BASE + offset >= DEBUG_PORTS)
        debug_port_write(gba, IO_BASE + offset, word >> shift, size);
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
