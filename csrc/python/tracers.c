/* The core's tracers, which Python knows by their numbers. */
#include "python/binding.h"

#include <stdlib.h>

static PyObject *number_of(GbaTracer *tracer) {
    return tracer ? PyLong_FromUnsignedLongLong(gba_tracer_number(tracer)) : PyErr_NoMemory();
}

static PyObject *trace_profile(Machine *self, PyObject *args) {
    Py_buffer spans, stack;
    if (!PyArg_ParseTuple(args, "y*y*", &spans, &stack))
        return NULL;
    PyObject *number = NULL;
    if (machine_access(self))
        number = number_of(gba_trace_profile(self->gba, spans.buf,
                                             (size_t)spans.len / sizeof(GbaFunctionSpan), stack.buf,
                                             (size_t)stack.len / sizeof(GbaActivation)));
    PyBuffer_Release(&spans);
    PyBuffer_Release(&stack);
    return number;
}

static PyObject *trace_coverage(Machine *self, PyObject *Py_UNUSED(unused)) {
    return machine_access(self) ? number_of(gba_trace_coverage(self->gba)) : NULL;
}

static PyObject *trace_instructions(Machine *self, PyObject *Py_UNUSED(unused)) {
    return machine_access(self) ? number_of(gba_trace_instructions(self->gba)) : NULL;
}

static PyObject *trace_timeline(Machine *self, PyObject *Py_UNUSED(unused)) {
    return machine_access(self) ? number_of(gba_trace_timeline(self->gba)) : NULL;
}

/* A closed machine cannot run, and still has its tracers' results. */
static GbaTracer *find(Machine *self, PyObject *number) {
    unsigned long long value = PyLong_AsUnsignedLongLong(number);
    if (PyErr_Occurred() || !(self->closed ? machine_peek(self) : machine_access(self)))
        return NULL;
    GbaTracer *tracer = gba_tracer_find(self->gba, value);
    if (!tracer)
        PyErr_SetString(PyExc_ValueError, "the machine has no such tracer");
    return tracer;
}

PyObject *take_tables(GbaTable *tables, Py_ssize_t count, bool are_whole) {
    PyObject *result = are_whole ? PyTuple_New(count) : PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        Py_ssize_t size = (Py_ssize_t)(tables[i].count * sizeof *tables[i].cells);
        PyObject *cells = result ? PyBytes_FromStringAndSize((char *)tables[i].cells, size) : NULL;
        if (!cells || PyTuple_SetItem(result, i, cells) < 0)
            Py_CLEAR(result);
        free(tables[i].cells);
    }
    return result;
}

static PyObject *read_tracer(Machine *self, PyObject *number) {
    GbaTracer *tracer = find(self, number);
    if (!tracer)
        return NULL;
    GbaTable tables[GBA_TRACER_TABLES];
    return take_tables(tables, GBA_TRACER_TABLES, gba_tracer_read(tracer, tables));
}

static PyObject *free_tracer(Machine *self, PyObject *number) {
    GbaTracer *tracer = find(self, number);
    if (!tracer)
        return NULL;
    gba_tracer_free(self->gba, tracer);
    return none();
}

static PyMethodDef methods[] = {
    {"_trace_profile", METHOD(trace_profile), METH_VARARGS, "Start a tracer; return its number."},
    {"_trace_coverage", METHOD(trace_coverage), METH_NOARGS, "Start a tracer."},
    {"_trace_instructions", METHOD(trace_instructions), METH_NOARGS, "Start a tracer."},
    {"_trace_timeline", METHOD(trace_timeline), METH_NOARGS, "Start a tracer."},
    {"_read_tracer", METHOD(read_tracer), METH_O, "Return the bytes of each of its tables."},
    {"_free_tracer", METHOD(free_tracer), METH_O, "End a tracer."},
    {0},
};

const Part tracers_part = {.methods = methods};
