/* What frame.c and frame_explain.c share. */
#ifndef PYTHON_FRAME_H
#define PYTHON_FRAME_H

#include "python/binding.h"

/* A converter for "O&". The GbaRecording borrows the tuple's bytes. */
int parse_recording(PyObject *tuple, void *recording);

/* False with a ValueError. */
static inline bool is_below(unsigned value, unsigned limit, const char *name) {
    if (value >= limit)
        PyErr_Format(PyExc_ValueError, "%s must be from 0 to %u", name, limit - 1);
    return value < limit;
}

#endif
