/* What gbaemu/_debugging needs to know of the guest: its stacks, its code and its BIOS calls. */
#include "python/watch.h"

#include <stdlib.h>

PyObject *context_bytes(const GbaContext *context) {
    if (!context)
        return none();
    return PyBytes_FromStringAndSize((const char *)context, (Py_ssize_t)gba_context_size(context));
}

static PyObject *context(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (!machine_access(self))
        return NULL;
    GbaContext *taken = gba_context(self->gba);
    PyObject *bytes = taken ? context_bytes(taken) : PyErr_NoMemory();
    free(taken);
    return bytes;
}

static PyObject *wait_obstacle(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (!machine_access(self))
        return NULL;
    unsigned awaited;
    GbaCause cause = gba_wait_obstacle(self->gba, &awaited);
    return Py_BuildValue("iiI", gba_bios_call(self->gba), (int)cause, awaited);
}

PyMethodDef context_methods[] = {
    {"_context", METHOD(context), METH_NOARGS, "Return the registers and stacks, as GbaContext."},
    {"_wait_obstacle", METHOD(wait_obstacle), METH_NOARGS,
     "Return the BIOS call in progress or -1, why it cannot end, and the interrupts it awaits."},
    {0},
};

static PyObject *decode(PyObject *Py_UNUSED(module), PyObject *args) {
    unsigned opcode;
    int thumb;
    if (!PyArg_ParseTuple(args, "Ip", &opcode, &thumb))
        return NULL;
    GbaInstruction in = gba_decode(opcode, thumb);
    return Py_BuildValue("sIiiiiiiiiiiiiiii", in.form, in.immediate, in.condition, in.operation,
                         in.rd, in.rn, in.rm, in.size, in.uses_immediate, in.is_shifted,
                         in.sets_flags, in.links, in.aligns_pc, in.pre_index, in.descends,
                         in.write_back, in.privileged);
}

static PyObject *bios_call_name(PyObject *Py_UNUSED(module), PyObject *args) {
    unsigned number;
    return PyArg_ParseTuple(args, "I", &number) ? Py_BuildValue("z", gba_bios_call_name(number))
                                                : NULL;
}

static PyObject *causes(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
#define FORMAT(cause, kind) "(ssi)"
#define VALUES(cause, kind) , #cause, #kind, GBA_FAULT_##kind
    return Py_BuildValue("(" GBA_CAUSES(FORMAT) ")" GBA_CAUSES(VALUES));
#undef FORMAT
#undef VALUES
}

static PyMethodDef functions[] = {
    {"decode", decode, METH_VARARGS, "Return the fields of GbaInstruction for an opcode."},
    {"bios_call_name", bios_call_name, METH_VARARGS, "Return a BIOS call's name, or None."},
    {"causes", causes, METH_NOARGS, "Return each GbaCause's name, and its kind's name and number."},
    {0},
};

int context_setup(PyObject *module) {
    return PyModule_AddFunctions(module, functions);
}
