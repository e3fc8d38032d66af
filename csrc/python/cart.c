/* The cartridge's fields and save chip, on which gbaemu.Cart is built. */
#include "python/changes.h"

#include <string.h>

static PyObject *cart_detect(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (!machine_idle(self))
        return NULL;
    gba_cart_detect(self->gba);
    return none();
}

static PyObject *cart_get(Machine *self, PyObject *which) {
    int64_t field = 0;
    if (parse_integer(which, "a field", 0, GBA_CART_RUMBLE, &field) < 0 || !machine_peek(self))
        return NULL;
    return PyLong_FromLongLong(gba_cart_get(self->gba, (GbaCartField)field));
}

static PyObject *cart_set(Machine *self, PyObject *args) {
    PyObject *which;
    int64_t field = 0;
    long long value;
    if (!PyArg_ParseTuple(args, "OL", &which, &value) ||
        parse_integer(which, "a field", 0, GBA_CART_RUMBLE, &field) < 0 || changes_begin(self) < 0)
        return NULL;
    if (!gba_cart_set(self->gba, (GbaCartField)field, value))
        return PyErr_Format(PyExc_ValueError, "the cartridge's %R cannot be %lld", which, value);
    return changes_end(self, "cart", "iL", (int)field, value) < 0 ? NULL : none();
}

/* It works after close, so that leaving a `with` block does not lose the save. */
static PyObject *cart_save(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (!(self->closed ? machine_peek(self) : machine_access(self)))
        return NULL;
    size_t size;
    const uint8_t *data = gba_cart_save(self->gba, &size);
    return PyBytes_FromStringAndSize((const char *)data, (Py_ssize_t)size);
}

static PyObject *cart_load_save(Machine *self, PyObject *args) {
    int type;
    const char *data;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "iy#", &type, &data, &size) || changes_begin_idle(self) < 0)
        return NULL;
    if (!gba_cart_load_save(self->gba, (GbaSaveType)type, data, (size_t)size))
        return PyErr_Format(PyExc_ValueError, "%zd bytes do not fit save type %d", size, type);
    return changes_end(self, "battery", "iy#", type, data, size) < 0 ? NULL : none();
}

static PyObject *cart_write(Machine *self, PyObject *args) {
    Py_ssize_t offset, size;
    const char *data;
    if (!PyArg_ParseTuple(args, "ny#", &offset, &data, &size) || changes_begin(self) < 0)
        return NULL;
    size_t room;
    uint8_t *chip = gba_memory(self->gba, GBA_REGION_SAVE, &room);
    if (offset < 0 || offset > (Py_ssize_t)room - size)
        return PyErr_Format(self->module->AddressError, "the save chip has only %zu bytes", room);
    memcpy(chip + offset, data, (size_t)size);
    return changes_end(self, "chip", "ny#", offset, data, size) < 0 ? NULL : none();
}

static PyMethodDef methods[] = {
    {"_cart_detect", METHOD(cart_detect), METH_NOARGS, "Choose the chip and devices by the ROM."},
    {"_cart_get", METHOD(cart_get), METH_O, "Return a GbaCartField."},
    {"_cart_set", METHOD(cart_set), METH_VARARGS, "Set a GbaCartField."},
    {"_cart_save", METHOD(cart_save), METH_NOARGS, "Return the save chip's contents."},
    {"_cart_load_save", METHOD(cart_load_save), METH_VARARGS, "Set the chip's type and contents."},
    {"_cart_write", METHOD(cart_write), METH_VARARGS, "Write bytes at an offset in the chip."},
    {0},
};

const Part cart_part = {.methods = methods};
