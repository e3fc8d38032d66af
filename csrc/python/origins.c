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

static PyObject *call_while_idle(Machine *self, PyObject *args, void (*function)(Gba *, unsigned)) {
    unsigned number;
    if (!PyArg_ParseTuple(args, "I", &number) || !machine_idle(self))
        return NULL;
    function(self->gba, number);
    return none();
}

static PyObject *set_shadows_aside(Machine *self, PyObject *args) {
    return call_while_idle(self, args, gba_shadows_set_aside);
}

static PyObject *take_shadows_back(Machine *self, PyObject *args) {
    return call_while_idle(self, args, gba_shadows_take_back);
}

static PyObject *dirty_ram(Machine *self, PyObject *args) {
    return call_while_idle(self, args, gba_dirty_ram);
}

static PyMethodDef methods[] = {
    {"_begin_origins", METHOD(begin_origins), METH_NOARGS, "Begin to track origins."},
    {"_end_origins", METHOD(end_origins), METH_NOARGS, "Undo one _begin_origins."},
    {"_read_origins", METHOD(read_origins), METH_VARARGS,
     "Return the tables of `size` bytes' origins, or None if they are not tracked."},
    {"_set_shadows_aside", METHOD(set_shadows_aside), METH_VARARGS, "Before a lookahead."},
    {"_take_shadows_back", METHOD(take_shadows_back), METH_VARARGS, "After it."},
    {"_dirty_ram", METHOD(dirty_ram), METH_VARARGS, "Give a new machine random RAM, from a seed."},
    {0},
};

const Part origins_part = {.methods = methods};
