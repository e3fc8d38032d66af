/* Tracking origins, and the RAM that a machine starts with. */
#include "python/binding.h"

static PyObject *begin_origins(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (!machine_access(self))
        return NULL;
    return gba_origins_begin(self->gba) ? none() : PyErr_NoMemory();
}

static PyObject *end_origins(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (!(self->closed ? machine_peek(self) : machine_access(self)))
        return NULL;
    gba_origins_end(self->gba);
    return none();
}

static PyObject *read_origins(Machine *self, PyObject *args) {
    unsigned address, size;
    if (!PyArg_ParseTuple(args, "II", &address, &size) || !machine_access(self))
        return NULL;
    if (!gba_origins_are_tracked(self->gba))
        return none();
    GbaTable tables[2];
    return take_tables(tables, 2, gba_origins_read(self->gba, address, size, tables));
}

static PyObject *dirty_ram(Machine *self, PyObject *args) {
    unsigned seed;
    if (!PyArg_ParseTuple(args, "I", &seed) || !machine_idle(self))
        return NULL;
    gba_dirty_ram(self->gba, seed);
    return none();
}

static PyMethodDef methods[] = {
    {"_begin_origins", METHOD(begin_origins), METH_NOARGS, "Begin to track origins."},
    {"_end_origins", METHOD(end_origins), METH_NOARGS, "Undo one _begin_origins."},
    {"_read_origins", METHOD(read_origins), METH_VARARGS,
     "Return the tables of `size` bytes' origins, or None if they are not tracked."},
    {"_dirty_ram", METHOD(dirty_ram), METH_VARARGS, "Give a new machine random RAM, from a seed."},
    {0},
};

const Part origins_part = {.methods = methods};
