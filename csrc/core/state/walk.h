/* One walk over named fields saves, loads and digests the hardware state.
 *
 * Each device names its own fields in a `*_walk` function. The names are the file format: never
 * change one. A field that a file lacks keeps the value that it had before the walk. */
#ifndef CORE_STATE_WALK_H
#define CORE_STATE_WALK_H

#include "core/base.h"

typedef struct StateWalk StateWalk;

/* `count` little-endian integers of `width` bytes. Keep flags as u8, not bool: a file can hold any
 * byte. */
void walk_field(StateWalk *walk, const char *name, void *data, size_t width, size_t count);
#define WALK(walk, name, value) walk_field(walk, name, &(value), sizeof(value), 1)
#define WALK_ARRAY(walk, name, array)                                                              \
    walk_field(walk, name, array, sizeof(*(array)), COUNT_OF(array))

/* Prefixes the names up to walk_leave with "name." or, for an index of 0 or more, "name3.". */
void walk_enter(StateWalk *walk, const char *name, int index);
void walk_leave(StateWalk *walk);

/* False in a digest, which leaves out what the guest cannot observe: pictures, sample phases. */
bool walk_includes_output(const StateWalk *walk);

/* Refuses the state being loaded unless `valid`. Every index, count and time needs one, since no
 * file may crash or hang the host. The walk goes on, so guard what depends on the field. */
void walk_require(StateWalk *walk, bool valid, const char *name);

#endif
