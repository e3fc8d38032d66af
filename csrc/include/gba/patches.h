/* Changing the ROM of a machine that has begun to run. */
#ifndef GBA_PATCHES_H
#define GBA_PATCHES_H

#include "gba.h"

/* Returns an image's bytes for writing, and drops the code that was decoded from them. At most one
 * machine may be using the image, and gba_set_rom must follow before it runs again. */
uint8_t *gba_image_edit(GbaImage *image);
/* Puts an image of the same size in the place of the machine's ROM. */
void gba_set_rom(Gba *gba, GbaImage *rom);
/* Fetches the instructions in the pipeline again if they come from the ROM, in no time. */
void gba_refetch_rom(Gba *gba);

#endif
