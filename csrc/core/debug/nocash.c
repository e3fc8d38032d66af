/* no$gba's two ways to print: registers (GBATEK, "DS Debug Registers (Emulator/Devkits)"), and
 * messages that stand in the code itself. */
#include "core/debug/watch.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    NOCASH_ID = 0x04FFFA00,
    NOCASH_PRINT_RAW = 0x04FFFA10,
    NOCASH_PRINT = 0x04FFFA14,      /* with %parameters% */
    NOCASH_PRINT_LINE = 0x04FFFA18, /* ... and a line feed */
    NOCASH_PRINT_CHARACTER = 0x04FFFA1C,
    NOCASH_CYCLES = 0x04FFFA20,

    MESSAGE_SIGNATURE = 0x6464,
    STRING_LIMIT = 1024, /* a string that never ends must not keep the host busy */
    PARAMETER_LIMIT = 24,
};

/* Libraries print through the registers only if the ID begins with "no$gba". */
static const char ID[] = "no$gba (gbaemu) ";

static void end_line(Gba *gba) {
    DebugPort *port = &gba->hw.debug_port;
    log_print(gba, GBA_LOG_INFO, port->nocash_text, port->nocash_length);
    port->nocash_length = 0;
}

void print_character(Gba *gba, char character) {
    DebugPort *port = &gba->hw.debug_port;
    if (character == '\n' || port->nocash_length == GBA_LOG_WIDTH)
        end_line(gba);
    if (character && character != '\n')
        port->nocash_text[port->nocash_length++] = (u8)character;
}

static int register_named(const char *name) {
    static const char NAMES[][4] = {"r0",  "r1",  "r2", "r3",  "r4",  "r5",  "r6",
                                    "r7",  "r8",  "r9", "r10", "r11", "r12", "r13",
                                    "r14", "r15", "sp", "lr",  "pc"};
    for (int i = 0; i < (int)COUNT_OF(NAMES); i++)
        if (!strcmp(name, NAMES[i]))
            return i <= PC ? i : SP + (i - PC - 1);
    return -1;
}

/* False if there is no parameter of that name. */
static bool format_parameter(Gba *gba, const char *name, char text[PARAMETER_LIMIT]) {
    Hardware *hw = &gba->hw;
    int index = register_named(name);
    if (index >= 0) {
        snprintf(text, PARAMETER_LIMIT, "%08" PRIX32, hw->cpu.r[index]);
        return true;
    }
    u64 number;
    if (!strcmp(name, "scanline")) {
        number = gba_scanline(gba);
    } else if (!strcmp(name, "frame")) {
        number = hw->display.frame_count;
    } else if (!strcmp(name, "totalclks")) {
        number = (u64)hw->now;
    } else if (!strcmp(name, "lastclks") || !strcmp(name, "zeroclks")) {
        number = (u64)(hw->now - hw->debug_port.stopwatch);
        hw->debug_port.stopwatch = hw->now;
    } else {
        return false;
    }
    text[0] = 0;
    if (strcmp(name, "zeroclks"))
        snprintf(text, PARAMETER_LIMIT, "%" PRIu64, number);
    return true;
}

/* Prints the parameter that `text` begins with, and returns its length; 0 if there is none. */
static size_t put_parameter(Gba *gba, const char *text) {
    const char *end = text[0] == '%' ? strchr(text + 1, '%') : NULL;
    if (!end || end - text > PARAMETER_LIMIT)
        return 0;
    char name[PARAMETER_LIMIT] = {0}, value[PARAMETER_LIMIT];
    for (const char *at = text + 1; at < end; at++)
        name[at - text - 1] = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    if (!format_parameter(gba, name, value))
        return 0;
    for (const char *at = value; *at; at++)
        print_character(gba, *at);
    return (size_t)(end - text) + 1;
}

static void put_string(Gba *gba, u32 address, u32 limit, bool parameters) {
    char text[STRING_LIMIT + 1];
    u32 length = 0;
    while (length < limit && (text[length] = (char)debug_peek(gba, address + length, 1)))
        length++;
    text[length] = 0;
    for (const char *at = text; *at;) {
        size_t used = parameters ? put_parameter(gba, at) : 0;
        if (used)
            at += used;
        else
            print_character(gba, *at++);
    }
}

/* Text that ends in a line feed of its own gets no empty line after it. */
static void put_line(Gba *gba, u32 address, u32 limit) {
    u64 lines = gba_log_count(gba);
    put_string(gba, address, limit, true);
    if (gba->hw.debug_port.nocash_length || gba_log_count(gba) == lines)
        end_line(gba);
}

bool nocash_read(const Gba *gba, u32 address, u16 *value) {
    address &= ~1u;
    if (address - NOCASH_ID < sizeof ID - 1)
        *value = load16(&ID[address - NOCASH_ID]);
    else if (address - NOCASH_CYCLES < sizeof(u64))
        *value = (u16)((u64)gba->hw.now >> 8 * (address - NOCASH_CYCLES));
    else
        return false;
    return true;
}

void nocash_write(Gba *gba, u32 address, u32 value) {
    switch (address) {
    case NOCASH_PRINT_RAW: put_string(gba, value, STRING_LIMIT, false); break;
    case NOCASH_PRINT: put_string(gba, value, STRING_LIMIT, true); break;
    case NOCASH_PRINT_LINE: put_line(gba, value, STRING_LIMIT); break;
    case NOCASH_PRINT_CHARACTER: print_character(gba, (char)value); break;
    }
}

/* Where the unconditional branch at `address` leads; 0 if it is another instruction. */
static u32 branch_target(Gba *gba, u32 address, bool thumb) {
    enum { THUMB_B = 0x1C, ARM_B = 0xEA };
    u32 opcode = debug_peek(gba, address, thumb ? 2 : 4);
    if (thumb)
        return bits(opcode, 11, 5) == THUMB_B ? address + 4 + 2 * (u32)sign_extend(opcode, 11) : 0;
    return bits(opcode, 24, 8) == ARM_B ? address + 8 + 4 * (u32)sign_extend(opcode, 24) : 0;
}

/* The marker is followed by a branch over the signature, a halfword of flags, and the text. */
void nocash_print_message(Gba *gba, u32 address, bool thumb) {
    u32 size = thumb ? 2 : 4;
    u32 signature = address + 2 * size, text = signature + 4;
    u32 end = branch_target(gba, address + size, thumb);
    if (end >= text && debug_peek(gba, signature, 2) == MESSAGE_SIGNATURE)
        put_line(gba, text, MIN(end - text, STRING_LIMIT));
}
