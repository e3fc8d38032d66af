/* What the fuzz targets share. They see the core through gba.h alone. */
#ifndef TESTS_NATIVE_FUZZ_H
#define TESTS_NATIVE_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gba.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
_Noreturn void fail(const char *what, const char *file, int line);

/* Past its end, an input reads as zeros. */
typedef struct {
    const uint8_t *data;
    size_t size;
} Input;

/* A little-endian number of up to 8 bytes. */
uint64_t take(Input *input, unsigned size);
/* The next `size` bytes, or as many as there are. */
Input take_part(Input *input, size_t size);

uint32_t scramble(uint32_t number);
GbaImage *builtin_bios(void);

/* A state file's fields (docs/formats.md). */
typedef struct {
    uint8_t *data;
    size_t size;
} Fields;

typedef struct {
    const char *name;
    uint8_t *elements;
    size_t name_size, width, count;
} Field;

Fields fields_of(const Gba *gba, bool output);
/* The field at `*offset`, which moves on to the next. */
Field next_field(Fields fields, size_t *offset);
/* The same state and pictures. */
void require_equal(const Gba *first, const Gba *second);
/* Draws as it goes, and stops as soon after `cycle` as it can. */
void run_to(Gba *gba, uint64_t cycle);

/* A cartridge and how to run it. seeds.py writes this form. */
typedef struct {
    GbaImage *rom;
    uint32_t entry;     /* for the mailbox of tests/roms */
    uint32_t cycles[2]; /* two spells of running */
    unsigned save_type; /* GBA_SAVE_TYPES and above: detect it */
    unsigned devices, buttons, shortcuts;
    bool multiboot, starts_late;
} Guest;

/* Takes the rest of the input. */
Guest guest_take(Input *input);
Gba *guest_start(const Guest *guest, unsigned shortcuts);

#endif
