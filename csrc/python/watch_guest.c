/* The guest's log, and calls of its functions. */
#include "python/changes.h"
#include "python/watch.h"

#include <string.h>

/* ---- The log ---- */

int log_forward(Machine *machine) {
    unsigned long long first = machine->log_forwarded, end = gba_log_count(machine->gba);
    if (first == end)
        return 0;
    machine->log_forwarded = end;
    PyObject *result = PyObject_CallMethod((PyObject *)machine, "_forward_log", "KK", first, end);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

/* The log of a closed machine can still be read. */
static Gba *log_access(Machine *self) {
    return self->closed ? machine_peek(self) : machine_access(self);
}

static PyObject *log_count(Machine *self, PyObject *Py_UNUSED(unused)) {
    return log_access(self) ? PyLong_FromUnsignedLongLong(gba_log_count(self->gba)) : NULL;
}

static PyObject *log_line(Machine *self, PyObject *argument) {
    int64_t number = 0;
    if (parse_integer(argument, "a line's number", 0, INT64_MAX, &number) < 0 || !log_access(self))
        return NULL;
    const GbaLogLine *kept = gba_log_line(self->gba, (uint64_t)number);
    if (!kept)
        return PyErr_Format(PyExc_IndexError, "the log no longer has that line");
    GbaLogLine line = *kept;
    return Py_BuildValue("iNK", (int)line.level, log_text(line.text),
                         (unsigned long long)line.frame);
}

/* ---- Calls ---- */

static PyObject *begin_call(Machine *self, PyObject *args) {
    unsigned function;
    const char *words;
    Py_ssize_t size;
    uint32_t arguments[GBA_CALL_ARGUMENTS];
    if (!PyArg_ParseTuple(args, "Iy#", &function, &words, &size) || changes_begin_idle(self) < 0)
        return NULL;
    if ((size_t)size > sizeof arguments)
        return PyErr_Format(PyExc_ValueError, "a call takes at most %d arguments",
                            GBA_CALL_ARGUMENTS);
    memcpy(arguments, words, (size_t)size);
    if (!gba_call_begin(self->gba, function, arguments, (unsigned)size / sizeof *arguments))
        return PyErr_Format(self->module->AddressError,
                            "arguments after the fourth go on the stack, but sp is not in RAM");
    self->storage->written = true;
    if (changes_end(self, "call", "Iy#", function, words, size) == 0)
        return none();
    gba_call_end(self->gba);
    return NULL;
}

static PyObject *end_call(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (changes_begin_idle(self) < 0)
        return NULL;
    gba_call_end(self->gba);
    return changes_end(self, "return", "()") < 0 ? NULL : none();
}

static PyObject *call_returned(Machine *self, PyObject *Py_UNUSED(unused)) {
    return machine_access(self) ? PyBool_FromLong(gba_call_returned(self->gba)) : NULL;
}

static PyObject *caller(Machine *self, PyObject *Py_UNUSED(unused)) {
    return machine_access(self) ? PyLong_FromUnsignedLong(gba_caller(self->gba)) : NULL;
}

static PyMethodDef methods[] = {
    {"_log_count", METHOD(log_count), METH_NOARGS, "Return how many lines were ever printed."},
    {"_log_line", METHOD(log_line), METH_O, "Return a line's level, text and frame."},
    {"_begin_call", METHOD(begin_call), METH_VARARGS, "Enter a function, with packed arguments."},
    {"_end_call", METHOD(end_call), METH_NOARGS, "Put back the registers of before the call."},
    {"_call_returned", METHOD(call_returned), METH_NOARGS, "Whether the function has returned."},
    {"_caller", METHOD(caller), METH_NOARGS, "Return the pc, or where the BIOS was called from."},
    {0},
};

static int setup(PyObject *module) {
    return PyModule_AddIntConstant(module, "LOG_LINES", GBA_LOG_LINES);
}

const Part watch_guest_part = {.methods = methods, .setup = setup};
