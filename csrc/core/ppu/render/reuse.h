/* Keeps the lines of the last picture whose inputs have not changed.
 *
 * Games rewrite their maps and palettes with the same values every frame, and the host may have
 * written anything, so a write only makes memory suspect: a comparison with a copy decides. */
#ifndef CORE_PPU_RENDER_REUSE_H
#define CORE_PPU_RENDER_REUSE_H

#include "core/ppu/carry.h"

typedef struct Scene Scene;

/* The palette is followed in banks of 16 colours, and VRAM in chunks the size of a row of a map. */
enum { BANK_SIZE = 32, CHUNK_SIZE = 64, CHUNKS = GBA_VRAM_SIZE / CHUNK_SIZE };
enum {
    CHUNK_CLEAN,
    CHUNK_CHANGED, /* some line of the last picture saw other contents */
    CHUNK_WRITTEN, /* since the comparison before line 0 */
};

/* Whether a background was found unchanged, which holds until `key` or memory changes. */
typedef struct {
    u64 key;
    bool clean;
} Finding;

/* All zeros is a valid start. */
typedef struct {
    bool vram_written; /* since the last line */
    u32 written_banks; /* likewise */
    bool following;    /* the rest means something: every line since a line 0 came through here */
    u8 dirty_blocks;   /* a bit for each 16 KiB of VRAM in which a chunk may not be clean */
    bool any_unsettled;
    u32 changed_banks;
    u32 unsettled_banks; /* changed after line 0, so they count for the next picture too */
    Finding findings[4];
    u8 chunks[CHUNKS];
    u8 unsettled[CHUNKS];
    u8 copies[GBA_HEIGHT]; /* how many of the two pictures hold the line as `lines` describes it */
    bool repeats[GBA_HEIGHT]; /* it was in one run with the line above */
    GbaLine lines[GBA_HEIGHT];
    u8 palette[GBA_PALETTE_SIZE];
    u8 *vram; /* the copy, made when first needed */
} Reuse;

/* Lines that follow each other with the same registers and memory, and with the same carry but for
 * the reference points. */
typedef struct {
    unsigned first, end;
    i32 *references;       /* those of the scene's line */
    i32 steps[REFERENCES]; /* that they take from line to line */
    u8 *sprites_moved;     /* for each line of the picture; cleared as it is passed */
    u16 (*previous)[GBA_WIDTH], (*out)[GBA_WIDTH];
} LineRun;

/* Moves the scene on to the run's next line. False if there is none. */
ALWAYS_INLINE bool next_line(const LineRun *run, unsigned *y) {
    if (++*y == run->end)
        return false;
    i32 moved[REFERENCES];
    for (unsigned i = 0; i < REFERENCES; i++)
        moved[i] = add_to_reference(run->references[i], run->steps[i]);
    memcpy(run->references, moved, sizeof moved);
    return true;
}

/* Brings the run's lines from scene->y on over from the previous picture. It stops with scene->y at
 * the run's end, or at a line that the caller must draw. Lines come in order. */
void reuse_lines(Reuse *reuse, Scene *scene, const LineRun *run);
/* After a frame in which any line was drawn. */
void reuse_end_frame(Reuse *reuse, bool complete);
void reuse_free(Reuse *reuse);

/* Whether the line may read a chunk of VRAM whose mark is not 0. The first also gives the banks of
 * colours that it uses. */
bool background_reads_marked(const Scene *scene, const GbaBackground *bg, const u8 *marks,
                             u32 *banks);
bool sprites_read_marked(const Scene *scene, const u8 *marks);

/* The pictures or the marks were changed behind its back. */
static inline void reuse_forget(Reuse *reuse) {
    reuse->following = false;
}

#endif
