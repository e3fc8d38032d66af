#include "host/job.h"

#include <stdlib.h>
#include <string.h>

/* EWRAM's start. A null pointer would otherwise lead into the BIOS. */
enum { FIRST_VARIABLE = 0x02000000 };
enum { SCREEN_BYTES = GBA_WIDTH * GBA_HEIGHT * sizeof(uint16_t) };

static size_t clamp_index(int64_t index, size_t count) {
    return (uint64_t)index < count ? (size_t)index : count - 1;
}

static bool read_variable(Gba *gba, const Variable *variable, uint8_t *to, uint32_t *address) {
    *address = variable->base;
    for (uint32_t i = 0; i < variable->pointer_count; i++) {
        uint32_t pointer;
        if (!gba_peek(gba, *address, &pointer, sizeof pointer))
            return false;
        *address = pointer + variable->offsets[i];
        if (*address < FIRST_VARIABLE)
            return false;
    }
    return gba_peek(gba, *address, to, variable->size);
}

static void record_values(const Job *job, Member *member, size_t row) {
    uint8_t *to = member->values + row * job->row_size;
    member->unmapped = false;
    for (size_t i = 0; i < job->variable_count; to += job->variables[i++].size) {
        uint32_t address;
        if (!read_variable(member->run.gba, &job->variables[i], to, &address)) {
            memset(to, 0, job->variables[i].size);
            member->unmapped = true;
            member->unmapped_address = address;
        }
    }
}

uint32_t take_hits(GbaWatch *const *watches, unsigned count) {
    uint32_t hits = 0;
    for (unsigned i = 0; i < count; i++) {
        GbaEvent event;
        if (gba_watch_count(watches[i]) || gba_watch_holds(watches[i], &event))
            hits |= 1u << i;
        gba_watch_clear(watches[i]);
    }
    return hits;
}

static void record_hits(Member *member, size_t row) {
    member->hits[row] |= take_hits(member->watches, member->watch_count);
}

static void keep_earlier_picture(Member *member) {
    const uint16_t *screen = gba_screen(member->run.gba);
    if (!screen)
        return; /* the step began in the middle of that frame */
    member->earlier_picture = malloc(SCREEN_BYTES);
    if (member->earlier_picture)
        memcpy(member->earlier_picture, screen, SCREEN_BYTES);
    else
        member->no_memory = true;
}

static void record_picture(const Job *job, Member *member) {
    const uint16_t *screen = gba_screen(member->run.gba);
    member->no_picture = !screen;
    if (screen && member->earlier_picture) {
        gba_pool_screens(member->earlier_picture, screen);
        screen = member->earlier_picture;
    }
    if (screen)
        gba_convert(screen, job->format, job->width, job->height, gba_shortcuts(member->run.gba),
                    member->picture);
    member_release(member);
}

/* The last row of values is left to `finish`. */
static void end_frame(const Job *job, Member *member) {
    const Run *run = &member->run;
    if (member->values && (uint64_t)run->done < job->row_count)
        record_values(job, member, (size_t)run->done - 1);
    if (member->hits)
        record_hits(member, clamp_index(run->done - 1, job->row_count));
    if (member->picture && run->drawn == 2 && run->frames - run->done == 1)
        keep_earlier_picture(member);
}

/* Rows that no frame reached show the final values. */
static void finish(const Job *job, Member *member) {
    if (member->values)
        for (size_t row = clamp_index(member->run.done, job->row_count); row < job->row_count;
             row++)
            record_values(job, member, row);
    if (member->picture)
        record_picture(job, member);
    if (member->tiles)
        gba_tile_numbers(member->run.gba, member->tiles);
    member->finished = true;
}

void member_advance(const Job *job, Member *member) {
    Run *run = &member->run;
    while (!run->due && !run_is_over(run) && run->done < job->pause_at)
        if (run_advance(run))
            end_frame(job, member);
    if (!run->due && run_is_over(run) && !member->finished)
        finish(job, member);
}

void member_release(Member *member) {
    free(member->earlier_picture);
    member->earlier_picture = NULL;
}
