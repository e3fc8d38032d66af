/* Guest memory as a debugger sees it: `gba.mem`, its typed accessors, and spans for views.
 *
 * `gba.mem` and `mem.u16` are made at each use. Were they kept, they would form a cycle with the
 * machine, whose megabyte would then wait for the garbage collector. */
#include "python/changes.h"

#include <string.h>

/* ---- Addresses ---- */

static int address_error(Machine *self, const char *format, uint32_t address, size_t size) {
    char message[160];
    PyOS_snprintf(message, sizeof message, format, (unsigned)address, (unsigned long long)size);
    PyErr_SetString(self->module->AddressError, message);
    return -1;
}

/* Accepts a number or whatever the `_address` method resolves, for a value of `width` bytes. */
static int parse_address(Machine *self, PyObject *object, unsigned width, uint32_t *address) {
    PyObject *number = PyIndex_Check(object)
                           ? Py_NewRef(object)
                           : PyObject_CallMethod((PyObject *)self, "_address", "OI", object, width);
    if (!number)
        return -1;
    int overflow;
    long long value = PyLong_AsLongLongAndOverflow(number, &overflow);
    Py_DECREF(number);
    if (value == -1 && PyErr_Occurred())
        return -1;
    if (overflow || value < 0 || value > UINT32_MAX) {
        PyErr_SetString(self->module->AddressError, "an address is from 0 to 0xFFFFFFFF");
        return -1;
    }
    *address = (uint32_t)value;
    return 0;
}

/* Finds `size` bytes that lie in one region. */
static int locate(Machine *self, uint32_t address, size_t size, GbaLocation *location) {
    if (!machine_peek(self))
        return -1;
    *location = gba_locate(self->gba, address);
    if (location->region == GBA_REGION_NONE)
        return address_error(self, "nothing is mapped at 0x%08X", address, 0);
    if (size > location->remaining)
        return address_error(self,
                             "the access at 0x%08X crosses the end of its region, which has only "
                             "%llu more bytes",
                             address, location->remaining);
    return 0;
}

static uint8_t *storage_at(Machine *self, GbaLocation location) {
    size_t size;
    return gba_memory(self->gba, location.region, &size) + location.offset;
}

/* ---- Reading and writing ---- */

static int read_located(Machine *self, GbaLocation location, uint8_t *to, size_t size) {
    if (location.region != GBA_REGION_IO) {
        memcpy(to, storage_at(self, location), size);
        return 0;
    }
    if (!machine_access(self))
        return -1;
    gba_peek(self->gba, location.canonical, to, size);
    return 0;
}

/* In the widest aligned units, as a program would write registers. */
static void write_registers(Gba *gba, uint32_t offset, const uint8_t *from, size_t size) {
    while (size) {
        unsigned unit = offset % 4 == 0 && size >= 4 ? 4 : offset % 2 == 0 && size >= 2 ? 2 : 1;
        uint32_t value = 0;
        memcpy(&value, from, unit);
        gba_io_write(gba, offset, value, unit);
        offset += unit, from += unit, size -= unit;
    }
}

static int write_memory(Machine *self, uint32_t address, const uint8_t *from, size_t size) {
    GbaLocation location;
    if (changes_begin(self) < 0 || locate(self, address, size, &location) < 0)
        return -1;
    switch (location.region) {
    case GBA_REGION_ROM:
        return address_error(
            self, "0x%08X is in the ROM, which is read-only: use gba.patch() or patches=", address,
            0);
    case GBA_REGION_BIOS:
        return address_error(self, "0x%08X is in the BIOS, which is read-only", address, 0);
    case GBA_REGION_IO: write_registers(self->gba, location.offset, from, size); break;
    default:
        /* `from` may be a view, which this may overwrite. */
        from = memmove(storage_at(self, location), from, size);
        self->storage->written = true;
    }
    gba_note_host_write(self->gba, address, (uint32_t)size);
    return changes_end(self, "write", "Iy#", address, from, (Py_ssize_t)size);
}

static int parse_range(Machine *self, PyObject *args, size_t *size, GbaLocation *location) {
    PyObject *where, *length;
    uint32_t address;
    int64_t count = 0;
    if (!PyArg_ParseTuple(args, "OO", &where, &length) ||
        parse_address(self, where, 0, &address) < 0 ||
        parse_integer(length, "size", 0, PY_SSIZE_T_MAX, &count) < 0)
        return -1;
    *size = (size_t)count;
    return locate(self, address, *size, location);
}

static PyObject *read_bytes(Machine *self, PyObject *args) {
    size_t size;
    GbaLocation location;
    if (parse_range(self, args, &size, &location) < 0)
        return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (bytes && read_located(self, location, (uint8_t *)PyBytes_AsString(bytes), size) < 0)
        Py_CLEAR(bytes);
    return bytes;
}

static PyObject *write_bytes(Machine *self, PyObject *args) {
    PyObject *where;
    Py_buffer data;
    if (!PyArg_ParseTuple(args, "Oy*", &where, &data))
        return NULL;
    uint32_t address;
    bool failed = parse_address(self, where, 0, &address) < 0 ||
                  write_memory(self, address, data.buf, (size_t)data.len) < 0;
    PyBuffer_Release(&data);
    return failed ? NULL : none();
}

static PyObject *span(Machine *self, PyObject *args) {
    size_t size;
    GbaLocation location;
    if (parse_range(self, args, &size, &location) < 0)
        return NULL;
    if (location.region == GBA_REGION_IO) {
        address_error(self, "0x%08X is an I/O register, which has no view: use gba.io or read()",
                      location.canonical, 0);
        return NULL;
    }
    PyObject *owner = location.region == GBA_REGION_ROM    ? (PyObject *)self->storage->rom
                      : location.region == GBA_REGION_BIOS ? (PyObject *)self->storage->bios
                                                           : (PyObject *)self->storage;
    PyObject *view = span_new(self->module, owner, storage_at(self, location), size);
    if (view && changes_watch_views(self) < 0)
        Py_CLEAR(view);
    return view;
}

static PyObject *locate_method(Machine *self, PyObject *where) {
    uint32_t address;
    GbaLocation location;
    if (parse_address(self, where, 0, &address) < 0 || locate(self, address, 0, &location) < 0)
        return NULL;
    return Py_BuildValue("II", location.canonical, location.remaining);
}

/* ---- MemoryBase and Accessor ---- */

typedef struct {
    const char *value_name;
    unsigned size;
    int64_t low, high;
} IntegerType;

/* An instance of either type; only an Accessor has `integer`. */
typedef struct {
    PyObject ob_base;
    Machine *machine;
    const IntegerType *integer;
} Handle;

static PyObject *handle_new(PyObject *type, Machine *machine, const IntegerType *integer) {
    Handle *self = object_new(type);
    if (self) {
        self->machine = (Machine *)Py_NewRef((PyObject *)machine);
        self->integer = integer;
    }
    return (PyObject *)self;
}

static int handle_traverse(Handle *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)self));
    Py_VISIT(self->machine);
    return 0;
}

static void handle_dealloc(Handle *self) {
    PyObject_GC_UnTrack(self);
    Py_DECREF(self->machine);
    object_free(self);
}

static PyObject *accessor_get(Handle *self, PyObject *where) {
    const IntegerType *integer = self->integer;
    uint32_t address, value = 0;
    GbaLocation location;
    if (parse_address(self->machine, where, integer->size, &address) < 0 ||
        locate(self->machine, address, integer->size, &location) < 0 ||
        read_located(self->machine, location, (uint8_t *)&value, integer->size) < 0)
        return NULL;
    bool negative = value > integer->high;
    return PyLong_FromLongLong(negative ? value + 2 * integer->low : value);
}

static int accessor_set(Handle *self, PyObject *where, PyObject *object) {
    const IntegerType *integer = self->integer;
    uint32_t address;
    int64_t value = 0;
    if (require_value(object) < 0 ||
        parse_address(self->machine, where, integer->size, &address) < 0 ||
        parse_integer(object, integer->value_name, integer->low, integer->high, &value) < 0)
        return -1;
    return write_memory(self->machine, address, (const uint8_t *)&value, integer->size);
}

static PyObject *get_accessor(Handle *self, void *integer) {
    return handle_new(self->machine->module->accessor_type, self->machine, integer);
}

static PyObject *get_machine(Handle *self, void *Py_UNUSED(closure)) {
    return Py_NewRef((PyObject *)self->machine);
}

static PyObject *get_memory(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? handle_new(self->module->Memory, self, NULL) : NULL;
}

static const IntegerType u8 = {"a u8", 1, 0, UINT8_MAX}, u16 = {"a u16", 2, 0, UINT16_MAX},
                         u32 = {"a u32", 4, 0, UINT32_MAX}, i8 = {"an i8", 1, INT8_MIN, INT8_MAX},
                         i16 = {"an i16", 2, INT16_MIN, INT16_MAX},
                         i32 = {"an i32", 4, INT32_MIN, INT32_MAX};

static PyGetSetDef memory_properties[] = {
    {"u8", (getter)get_accessor, NULL, "Unsigned bytes: `mem.u8[addr]`.", (void *)&u8},
    {"u16", (getter)get_accessor, NULL, "Unsigned halfwords: `mem.u16[addr]`.", (void *)&u16},
    {"u32", (getter)get_accessor, NULL, "Unsigned words: `mem.u32[addr]`.", (void *)&u32},
    {"i8", (getter)get_accessor, NULL, "Signed bytes: `mem.i8[addr]`.", (void *)&i8},
    {"i16", (getter)get_accessor, NULL, "Signed halfwords: `mem.i16[addr]`.", (void *)&i16},
    {"i32", (getter)get_accessor, NULL, "Signed words: `mem.i32[addr]`.", (void *)&i32},
    {"_gba", (getter)get_machine, NULL, "The machine.", NULL},
    {0},
};

static PyType_Slot memory_slots[] = {
    {Py_tp_doc, "The compiled half of Memory."},
    {Py_tp_dealloc, (void *)handle_dealloc},
    {Py_tp_traverse, (void *)handle_traverse},
    {Py_tp_getset, memory_properties},
    {0},
};

static PyType_Slot accessor_slots[] = {
    {Py_tp_doc, "Reads and assigns little-endian integers by address or name."},
    {Py_tp_dealloc, (void *)handle_dealloc},
    {Py_tp_traverse, (void *)handle_traverse},
    {Py_mp_subscript, (void *)accessor_get},
    {Py_mp_ass_subscript, (void *)accessor_set},
    {0},
};

#define HANDLE_FLAGS (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION)

static PyType_Spec memory_spec = {"gbaemu._core.MemoryBase", sizeof(Handle), 0,
                                  HANDLE_FLAGS | Py_TPFLAGS_BASETYPE, memory_slots};
static PyType_Spec accessor_spec = {"gbaemu._core.Accessor", sizeof(Handle), 0, HANDLE_FLAGS,
                                    accessor_slots};

static PyMethodDef methods[] = {
    {"_read", METHOD(read_bytes), METH_VARARGS, "Return `size` bytes at an address."},
    {"_write", METHOD(write_bytes), METH_VARARGS, "Write bytes at an address."},
    {"_span", METHOD(span), METH_VARARGS, "Return a live buffer of `size` bytes at an address."},
    {"_locate", METHOD(locate_method), METH_O,
     "Return the address outside any mirror, and the bytes from there to its region's end."},
    {0},
};

static PyGetSetDef properties[] = {
    {"mem", (getter)get_memory, NULL, "The memory, as a debugger sees it.", NULL},
    {0},
};

static int setup(PyObject *module) {
    Module *state = PyModule_GetState(module);
    if (module_add_type(module, &memory_spec, &state->memory_base_type) < 0)
        return -1;
    return module_add_type(module, &accessor_spec, &state->accessor_type);
}

const Part memory_part = {.methods = methods, .properties = properties, .setup = setup};
