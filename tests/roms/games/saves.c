// The save chips, driven as the games' libraries drive them. No ID string is here: tests add one.
#include "guest.h"

enum { SLOW_SAVE_CHIPS = 0x4317 };

void use_sram(void) {
    WAITCNT = SLOW_SAVE_CHIPS;
    AT8(SRAM + 0x10) = 0x5A;
    report(AT8(SRAM + 0x10));
}

// ---- Flash ----

enum {
    ENTER_ID = 0x90,
    LEAVE_ID = 0xF0,
    ERASE = 0x80,
    ERASE_SECTOR = 0x30,
    PROGRAM = 0xA0,
    CHOOSE_BANK = 0xB0,
    SECTOR = 4096,
    STATUS_FAILED = 0x20,
    MILLISECOND = 67, // in ticks of 256 cycles
};

static void flash_command_at(u32 offset, u8 command) {
    AT8(SRAM + 0x5555) = 0xAA;
    AT8(SRAM + 0x2AAA) = 0x55;
    AT8(SRAM + offset) = command;
}

static void flash_command(u8 command) {
    flash_command_at(0x5555, command);
}

// The library copies its reader to the stack for each use, over whatever was there.
static u8 read_flash(u32 offset) {
    volatile u32 code = 0x47707800; // ldrb r0, [r0]; bx lr
    return ((u8(*)(u32))((u32)&code + 1))(SRAM + offset);
}

void identify_flash(void) {
    WAITCNT = SLOW_SAVE_CHIPS;
    flash_command(ENTER_ID);
    u32 device = read_flash(1);
    report(device << 8 | read_flash(0));
    flash_command(LEAVE_ID);
    AT8(SRAM + 0x5555) = LEAVE_ID; // Pokémon says it twice
    report(read_flash(0));
}

static volatile u32 milliseconds;

static void tick(u32 flags) {
    milliseconds += flags == IRQ_TIMER(2);
}

// Polls until the byte is right, the chip reports a failure, or timer 2 has counted to the limit.
static bool flash_settles(u32 offset, u8 value, u32 limit) {
    milliseconds = 0;
    TMCNT(2) = (TIMER_ON | TIMER_IRQ_ON | TIMER_BY_256) << 16 | (u16)-MILLISECOND;
    u8 status;
    while ((status = read_flash(offset)) != value && !(status & STATUS_FAILED) &&
           milliseconds < limit) {
    }
    TMCNT_H(2) = 0;
    return read_flash(offset) == value;
}

static u32 choose_sector(u32 sector) {
    flash_command(CHOOSE_BANK);
    AT8(SRAM) = sector / 16;
    return sector % 16 * SECTOR;
}

// Writes the sector with the bytes seed, seed + 1 and so on. Reports how many steps failed.
void save_sector(u32 sector, u32 seed) {
    WAITCNT = SLOW_SAVE_CHIPS;
    enable_irqs(IRQ_TIMER(2), tick);
    u32 start = choose_sector(sector);
    flash_command(ERASE);
    flash_command_at(start, ERASE_SECTOR);
    u32 failures = !flash_settles(start, 0xFF, 2000);
    choose_sector(sector);
    for (u32 i = 0; i < SECTOR; i++) {
        flash_command(PROGRAM);
        AT8(SRAM + start + i) = seed + i;
        failures += !flash_settles(start + i, seed + i, 10);
    }
    report(failures);
}

void load_sector(u32 sector) {
    WAITCNT = SLOW_SAVE_CHIPS;
    u32 start = choose_sector(sector);
    for (u32 i = 0; i < SECTOR; i++)
        AT8(EWRAM + i) = read_flash(start + i);
}

// ---- EEPROM ----

enum { EEPROM_WRITE = 2, EEPROM_READ = 3 };

static u16 stream[81];

static u32 put_bits(u32 at, u32 value, u32 count) {
    while (count--)
        stream[at++] = value >> count; // only bit 0 counts
    return at;
}

// Writes a block, times the wait for it, and reads it back.
void use_eeprom(u32 port, u32 address_bits, u32 block) {
    WAITCNT = SLOW_SAVE_CHIPS;
    u32 length = put_bits(put_bits(0, EEPROM_WRITE, 2), block, address_bits);
    length = put_bits(put_bits(put_bits(length, 0x01234567, 32), 0x89ABCDEF, 32), 0, 1);
    start_dma(3, stream, &AT16(port), length, 0);
    start_stopwatch();
    while (!(AT16(port) & 1)) {
    }
    report(stop_stopwatch());

    length = put_bits(put_bits(put_bits(0, EEPROM_READ, 2), block, address_bits), 0, 1);
    start_dma(3, stream, &AT16(port), length, 0);
    start_dma(3, &AT16(port), stream, 68, 0);
    for (int word = 0; word < 2; word++) {
        u32 value = 0;
        for (int bit = 0; bit < 32; bit++)
            value = value << 1 | (stream[4 + 32 * word + bit] & 1);
        report(value);
    }
}

// Reports the first status after programming a byte, and the cycles until the byte can be read.
IN_IWRAM void time_programming(u32 value) {
    AT8(SRAM + 0x5555) = 0xAA;
    AT8(SRAM + 0x2AAA) = 0x55;
    AT8(SRAM + 0x5555) = 0xA0;
    TMCNT(2) = TIMER_ON << 16;
    AT8(SRAM + 7) = value;
    u32 status = AT8(SRAM + 7);
    while (AT8(SRAM + 7) != value) {
    }
    u32 cycles = TMCNT_L(2);
    report(status);
    report(cycles);
}
