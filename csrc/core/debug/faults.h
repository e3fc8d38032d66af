/* What the files with the checks share. */
#ifndef CORE_DEBUG_FAULTS_H
#define CORE_DEBUG_FAULTS_H

#include "core/debug/watch.h"

enum { VIDEO_AREAS = 1 << AREA_PALETTE | 1 << AREA_VRAM | 1 << AREA_OAM };

/* faults.c */

/* An event of the CPU's at this instruction. gba.h says what each cause's fields hold. */
GbaEvent fault_event(Gba *gba, GbaCause cause, u32 address, u32 value);
void fault_hit(GbaWatch *watch, const GbaEvent *event);
void fault_report(Gba *gba, const GbaEvent *event);
void fault_raise(Gba *gba, GbaCause cause, u32 address, u32 value);
/* A watch of faults was armed or disarmed, or time has jumped. */
void checks_restart(Gba *gba);
void checks_rearm(Gba *gba);
/* Call when late_areas has changed. */
void checks_divert_video(Checks *checks);
Time checks_next_deadline(const Gba *gba);
void checks_on_line(Gba *gba, unsigned line);

/* accesses.c */

/* Whether there is anything to read at an address, for DMA or the BIOS. */
bool is_readable(const Gba *gba, u32 address);

/* stack.c */

void stack_find_floors(Checks *checks);
void stack_before_instruction(Gba *gba, const Instruction *instruction);

/* bios_calls.c */

void check_bios_call(Gba *gba, unsigned number);

/* waits.c */

/* Whether the CPU does nothing but wait, asleep or in a loop. */
bool cpu_is_waiting(Gba *gba);
void check_wait(Gba *gba);

/* late.c */

void late_on_line(Gba *gba, unsigned line);
void late_on_irq(Gba *gba, unsigned sources);
/* No more stores are late until the game next waits for VBlank. */
void late_give_up(Gba *gba);
void late_close(Gba *gba, unsigned areas);
/* The CPU stores at an address in late_areas, or starts a DMA of `size` bytes that goes there. */
void late_before_store(Gba *gba, u32 address, unsigned size, u32 value);
void late_before_dma(Gba *gba, unsigned channel, u32 source, u32 destination, u32 size, bool fills);

/* core/shadow */

/* Starts or ends the tracer that the fault of uninitialised memory needs. False without memory. */
bool uninitialised_rearm(Gba *gba);
/* Time has jumped, so nothing is known of any byte. */
void shadow_restart(Gba *gba);

/* shown.c */

/* Whether the picture now depends on any of these bytes of video memory. For VRAM, only the lines
 * that the beam has reached count: games draw ahead of it, and nobody sees that. */
bool is_shown(Gba *gba, u32 address, u32 size);
void note_oam_writer(Gba *gba);
void check_sprites(Gba *gba, unsigned line);

#endif
