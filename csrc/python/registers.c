/* The CPU's registers, and the list of I/O registers. */
#include "python/changes.h"

static PyObject *cpu_get(Machine *self, PyObject *which) {
    int64_t index = 0;
    if (parse_integer(which, "a register", 0, GBA_CPU_SPSR, &index) < 0 || !machine_access(self))
        return NULL;
    return PyLong_FromUnsignedLong(gba_cpu_get(self->gba, (unsigned)index));
}

static PyObject *cpu_set(Machine *self, PyObject *args) {
    PyObject *which, *number;
    int64_t index = 0, value = 0;
    if (!PyArg_ParseTuple(args, "OO", &which, &number) ||
        parse_integer(which, "a register", 0, GBA_CPU_SPSR, &index) < 0 ||
        parse_integer(number, "a register's value", INT32_MIN, UINT32_MAX, &value) < 0 ||
        changes_begin(self) < 0)
        return NULL;
    gba_cpu_set(self->gba, (unsigned)index, (uint32_t)value);
    return changes_end(self, "register", "II", (unsigned)index, (unsigned)value) < 0 ? NULL
                                                                                     : none();
}

static PyObject *cpu_halted(Machine *self, PyObject *Py_UNUSED(unused)) {
    return machine_access(self) ? PyBool_FromLong(gba_cpu_halted(self->gba)) : NULL;
}

static PyObject *io_registers(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    size_t count;
    const GbaRegister *registers = gba_io_registers(&count);
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        const GbaRegister *r = &registers[i];
        PyObject *item = Py_BuildValue("sii", r->name, r->offset, r->size);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyMethodDef methods[] = {
    {"_cpu_get", METHOD(cpu_get), METH_O, "Return r0-r15, the CPSR (16) or the SPSR (17)."},
    {"_cpu_set", METHOD(cpu_set), METH_VARARGS, "Set r0-r15, the CPSR (16) or the SPSR (17)."},
    {"_cpu_halted", METHOD(cpu_halted), METH_NOARGS, "Whether the CPU waits for an interrupt."},
    {0},
};

static PyMethodDef functions[] = {
    {"io_registers", io_registers, METH_NOARGS, "Return each register's name, offset and size."},
    {0},
};

const Part registers_part = {.methods = methods, .functions = functions};
