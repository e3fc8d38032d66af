/* What the files about watches offer to the rest of the extension, and to each other. */
#ifndef PYTHON_WATCH_H
#define PYTHON_WATCH_H

#include "python/binding.h"

/* An "O&" converter for what Trigger._compile returns. The text is borrowed from that tuple. */
int convert_trigger(PyObject *compiled, void *trigger);

/* Calls the callbacks of the hits that wait: -1 on an exception, 1 to end the run, or else 0. The
 * hits after a callback that raised wait for the next run. */
int watches_deliver(Machine *machine);
/* Disarms them all. They keep their events. */
void watches_release(Machine *machine);
/* Hands the log's new lines to the machine's `_forward_log`. */
int log_forward(Machine *machine);

/* An instance of `type`, which derives from EventBase. */
PyObject *event_new(PyObject *type, const GbaEvent *event, PyObject *trigger, PyObject *setting);
/* watch_context.c belongs to the events' part of the module. */
extern PyMethodDef context_methods[];
int context_setup(PyObject *module);
/* A context as bytes, or None for NULL. */
PyObject *context_bytes(const GbaContext *context);
/* A line as the guest printed it. */
PyObject *log_text(const char *text);
/* Arms a watch, which is NULL if memory ran out, behind the pointers that `compiled` may have. */
int watch_arm(Storage *storage, GbaWatch *watch, PyObject *compiled);
/* Moves the watches whose pointers have changed. */
int watches_follow(Machine *machine);

#endif
