/* Tripwires: watches that only count, and whose hits a batch reports frame by frame. */
#include "python/watch.h"

#include "host/job.h"

static int add_tripwire(Storage *storage, PyObject *description) {
    GbaTrigger trigger = {0};
    if (!convert_trigger(description, &trigger))
        return -1;
    GbaWatch *watch = gba_watch_new(&trigger, 0, 0, NULL);
    if (watch)
        storage->tripwires[storage->tripwire_count++] = watch;
    return watch_arm(storage, watch, description);
}

static PyObject *set_tripwires(Machine *self, PyObject *args) {
    Py_ssize_t count = PyTuple_Size(args);
    if (count > TRIPWIRE_LIMIT)
        return PyErr_Format(PyExc_ValueError, "a batch follows at most %d triggers, not %zd",
                            TRIPWIRE_LIMIT, count);
    if (!machine_idle(self))
        return NULL;
    storage_drop_tripwires(self->storage);
    for (Py_ssize_t i = 0; i < count; i++)
        if (add_tripwire(self->storage, PyTuple_GetItem(args, i)) < 0)
            return NULL;
    return none();
}

static PyObject *take_tripwire_hits(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (!machine_idle(self))
        return NULL;
    const Storage *storage = self->storage;
    return PyLong_FromUnsignedLong(take_hits(storage->tripwires, storage->tripwire_count));
}

static PyMethodDef methods[] = {
    {"_take_hits", METHOD(take_tripwire_hits), METH_NOARGS,
     "Return a bit for each tripwire that has fired since the last look, or that holds."},
    {"_set_tripwires", METHOD(set_tripwires), METH_VARARGS,
     "Replace the triggers whose hits a batch reports. They never stop a run."},
    {0},
};

const Part tripwires_part = {.methods = methods};
