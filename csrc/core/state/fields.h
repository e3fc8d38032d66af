/* The two directions of the walk over a state file's fields. */
#ifndef CORE_STATE_FIELDS_H
#define CORE_STATE_FIELDS_H

#include "core/machine.h"

/* Returns the size of the fields and, unless `to` is NULL, writes them there. */
size_t fields_write(Hardware *hw, bool output, u8 *to);
/* Overwrites what the fields name. On false, `fault` is set and `hw` must be discarded. */
bool fields_read(Hardware *hw, const u8 *from, size_t size, char fault[GBA_FAULT_SIZE]);

#endif
