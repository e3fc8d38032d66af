#include "python/changes.h"

#include <stdlib.h>
#include <string.h>

#include "python/watch.h"

/* What a view can write, in the order of the memory map's ALL_RAM. The save chip comes last, since
 * its size varies. */
static const GbaRegion viewable[] = {GBA_REGION_EWRAM, GBA_REGION_IWRAM, GBA_REGION_PALETTE,
                                     GBA_REGION_VRAM,  GBA_REGION_OAM,   GBA_REGION_SAVE};

enum {
    VIEWABLE_COUNT = sizeof viewable / sizeof *viewable,
    BLOCK_SIZE = 512, /* divides every region, and is compared at memcmp's speed */
    LONGEST_GAP = 8,  /* differences that lie this close are one write */
};

static size_t viewable_size(Gba *gba) {
    size_t total = 0, size;
    for (unsigned i = 0; i < VIEWABLE_COUNT; total += size, i++)
        gba_memory(gba, viewable[i], &size);
    return total;
}

void changes_forget_views(Machine *self) {
    self->memory_copy_is_current = false;
}

int changes_watch_views(Machine *self) {
    if (self->memory_copy_is_current || !self->hook || !self->storage ||
        !self->storage->writable_spans)
        return 0;
    size_t total = viewable_size(self->gba), size;
    uint8_t *copy = realloc(self->memory_copy, total);
    if (!copy) {
        PyErr_NoMemory();
        return -1;
    }
    self->memory_copy = copy;
    self->memory_copy_size = total;
    for (unsigned i = 0; i < VIEWABLE_COUNT && total; copy += size, total -= size, i++) {
        const uint8_t *memory = gba_memory(self->gba, viewable[i], &size);
        size = size < total ? size : total; /* another thread's run may have changed the chip */
        memcpy(copy, memory, size);
    }
    self->memory_copy_is_current = true;
    return 0;
}

/* Appends (region, offset, bytes) for each stretch that differs, and brings the copy up to date. */
static int find_writes(PyObject *writes, unsigned region, const uint8_t *memory, uint8_t *copy,
                       size_t size) {
    for (size_t at = 0; at < size;) {
        if (at % BLOCK_SIZE == 0 && size - at >= BLOCK_SIZE &&
            !memcmp(memory + at, copy + at, BLOCK_SIZE)) {
            at += BLOCK_SIZE;
        } else if (memory[at] == copy[at]) {
            at++;
        } else {
            size_t end = at + 1;
            for (size_t next = end; next < size && next < end + LONGEST_GAP; next++)
                end = memory[next] != copy[next] ? next + 1 : end;
            memcpy(copy + at, memory + at, end - at);
            PyObject *write =
                Py_BuildValue("Iny#", region, (Py_ssize_t)at, memory + at, (Py_ssize_t)(end - at));
            int status = write ? PyList_Append(writes, write) : -1;
            Py_XDECREF(write);
            if (status < 0)
                return -1;
            at = end;
        }
    }
    return 0;
}

int changes_report_views(Machine *self) {
    if (!self->memory_copy_is_current)
        return 0;
    PyObject *writes = PyList_New(0);
    int status = writes ? 0 : -1;
    size_t offset = 0, size;
    for (unsigned i = 0; status == 0 && i < VIEWABLE_COUNT; offset += size, i++) {
        const uint8_t *memory = gba_memory(self->gba, viewable[i], &size);
        size = size < self->memory_copy_size - offset ? size : self->memory_copy_size - offset;
        status = find_writes(writes, i, memory, self->memory_copy + offset, size);
    }
    self->memory_copy_is_current = self->storage->writable_spans > 0;
    if (status == 0 && PyList_Size(writes) > 0) {
        self->was_changed = true;
        status = machine_notify(self, "viewed", writes);
    }
    Py_XDECREF(writes);
    return status;
}

/* The hook runs Python, during which another thread may begin a run. So each guard is taken twice.
 */

int changes_begin(Machine *self) {
    return machine_access(self) && changes_report_views(self) == 0 && machine_access(self) ? 0 : -1;
}

int changes_begin_idle(Machine *self) {
    return machine_idle(self) && changes_report_views(self) == 0 && machine_idle(self) ? 0 : -1;
}

int changes_begin_jump(Machine *self) {
    bool failed = changes_begin_idle(self) < 0 || machine_notify(self, "leaving", NULL) < 0;
    if (failed || !machine_idle(self))
        return -1;
    return self->recorders ? machine_renew_recording(self) : 0;
}

int changes_end(Machine *self, const char *kind, const char *format, ...) {
    if (!self->hook)
        return 0;
    self->was_changed = true;
    changes_forget_views(self);
    if (changes_watch_views(self) < 0)
        return -1;
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    int status = arguments ? machine_notify(self, kind, arguments) : -1;
    Py_XDECREF(arguments);
    return status;
}

int changes_resume(Machine *self) {
    if (changes_report_views(self) < 0)
        return -1;
    if (!self->was_changed)
        return 0;
    int status = machine_notify(self, "resuming", NULL);
    self->was_changed = false;
    return status < 0 ? -1 : watches_follow(self); /* the hook may have written a pointer */
}

/* ---- The hook ---- */

int machine_notify(Machine *self, const char *event, PyObject *detail) {
    if (!self->hook)
        return 0;
    PyObject *hook = Py_NewRef(self->hook); /* it may remove itself */
    PyObject *result = PyObject_CallFunction(hook, "sO", event, detail ? detail : Py_None);
    Py_DECREF(hook);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

static PyObject *get_hook(Machine *self, void *Py_UNUSED(closure)) {
    return self->hook ? Py_NewRef(self->hook) : none();
}

static int set_hook(Machine *self, PyObject *value, void *Py_UNUSED(closure)) {
    replace_reference(&self->hook, value == Py_None ? NULL : value);
    if (!self->hook)
        changes_forget_views(self);
    return changes_watch_views(self);
}

static PyObject *report_views(Machine *self, PyObject *Py_UNUSED(unused)) {
    bool failed = self->memory_copy_is_current && changes_begin(self) < 0;
    return failed ? NULL : none();
}

static PyObject *get_has_watches(Machine *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(self->watches && PySet_Size(self->watches) > 0);
}

static PyMethodDef methods[] = {
    {"_report_views", METHOD(report_views), METH_NOARGS, "Tell the hook what views have written."},
    {0},
};

static PyGetSetDef properties[] = {
    {"_hook", (getter)get_hook, (setter)set_hook, "None, or a callable of (event, detail).", NULL},
    {"_has_watches", (getter)get_has_watches, NULL, "Whether any watch is armed.", NULL},
    {0},
};

const Part changes_part = {.methods = methods, .properties = properties};
