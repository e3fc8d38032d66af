/* save_state and load_state, and the compiled half of State. The file's envelope is Python's. */
#include "python/changes.h"

#include <stdlib.h>

#include "gba/pages.h"

/* Of all states that were read from files and pickles. It is made under the GIL. */
static GbaPagePool *pool;

/* Takes over `snapshot`, which is NULL if memory ran out. */
static PyObject *wrap(Module *module, GbaSnapshot *snapshot, uint64_t frame_count,
                      PyObject *rom_sha1, PyObject *bios) {
    if (!snapshot)
        return PyErr_NoMemory();
    /* Allocating can run the garbage collector, and through it code that changes the BIOS. */
    Py_INCREF(bios);
    Snapshot *self = object_new(module->State);
    if (!self) {
        gba_snapshot_free(snapshot);
        Py_DECREF(bios);
        return NULL;
    }
    self->snapshot = snapshot;
    self->frame_count = frame_count;
    self->rom_sha1 = Py_NewRef(rom_sha1);
    self->bios = bios;
    return (PyObject *)self;
}

static void snapshot_dealloc(Snapshot *self) {
    gba_snapshot_free(self->snapshot);
    Py_DECREF(self->rom_sha1);
    Py_DECREF(self->bios);
    Py_XDECREF(self->save_ancestry);
    Py_XDECREF(self->patches);
    object_free(self);
}

static PyObject *encode(Snapshot *self, PyObject *with_output) {
    size_t size;
    uint8_t *fields = gba_snapshot_encode(self->snapshot, with_output == Py_True, &size);
    if (!fields)
        return PyErr_NoMemory();
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)fields, (Py_ssize_t)size);
    free(fields);
    return bytes;
}

static PyObject *decode(PyObject *module, PyObject *args) {
    Module *state = PyModule_GetState(module);
    Machine *blank, *scratch;
    const char *fields;
    Py_ssize_t size;
    PyObject *rom_sha1, *bios, *patches;
    if (!PyArg_ParseTuple(args, "O!O!y#UOS", state->machine_type, &blank, state->machine_type,
                          &scratch, &fields, &size, &rom_sha1, &bios, &patches) ||
        !machine_idle(blank) || !machine_idle(scratch))
        return NULL;
    char fault[GBA_FAULT_SIZE];
    GbaSnapshot *snapshot =
        gba_snapshot_decode(blank->gba, (const uint8_t *)fields, (size_t)size, fault);
    if (!snapshot && fault[0])
        return PyErr_Format(state->StateError, "the state is damaged: %s", fault);
    if (snapshot && (pool || (pool = gba_page_pool_new())))
        gba_snapshot_share(snapshot, pool);
    if (snapshot)
        gba_snapshot_restore(scratch->gba, snapshot); /* to ask for its frame count */
    PyObject *decoded = wrap(state, snapshot, gba_frame_count(scratch->gba), rom_sha1, bios);
    if (decoded)
        ((Snapshot *)decoded)->patches = Py_NewRef(patches);
    return decoded;
}

static PyObject *get_frame_count(Snapshot *self, void *Py_UNUSED(closure)) {
    return PyLong_FromUnsignedLongLong(self->frame_count);
}

static PyObject *get_rom_sha1(Snapshot *self, void *Py_UNUSED(closure)) {
    return Py_NewRef(self->rom_sha1);
}

static PyObject *get_bios(Snapshot *self, void *Py_UNUSED(closure)) {
    return Py_NewRef(self->bios);
}

static PyObject *get_patches(Snapshot *self, void *Py_UNUSED(closure)) {
    return self->patches ? Py_NewRef(self->patches) : PyBytes_FromString("");
}

static int set_save_ancestry(Snapshot *self, PyObject *value, void *Py_UNUSED(closure)) {
    replace_reference(&self->save_ancestry, value);
    return 0;
}

/* ---- Methods of Machine ---- */

/* Hashing 32 MiB takes a while, so it waits until a state needs it. A borrowed reference. */
static PyObject *rom_sha1(Machine *self) {
    if (self->rom_sha1)
        return self->rom_sha1;
    PyObject *hash =
        machine_peek(self) ? PyObject_CallMethod((PyObject *)self, "_hash_rom", NULL) : NULL;
    if (!hash)
        return NULL;
    if (self->rom_sha1) /* another thread was quicker */
        Py_DECREF(hash);
    else
        self->rom_sha1 = hash;
    return self->rom_sha1;
}

static PyObject *take_snapshot(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (!rom_sha1(self) || changes_begin(self) < 0)
        return NULL;
    Snapshot *last = (Snapshot *)self->last_state;
    PyObject *state =
        wrap(self->module, gba_snapshot_take(self->gba, last ? last->snapshot : NULL),
             gba_frame_count(self->gba), self->rom_sha1, (PyObject *)self->storage->bios);
    if (state) {
        replace_reference(&((Snapshot *)state)->save_ancestry, self->save_ancestry);
        replace_reference(&((Snapshot *)state)->patches, self->storage->patches);
        replace_reference(&self->last_state, state);
    }
    return state;
}

static PyObject *save_state(Machine *self, PyObject *Py_UNUSED(unused)) {
    PyObject *state = take_snapshot(self, NULL);
    if (state && machine_notify(self, "saved", state) < 0)
        Py_CLEAR(state);
    return state;
}

/* Whether the state can be restored without asking Python: the usual case. */
static bool plainly_fits(Machine *self, PyObject *object) {
    if (!PyObject_TypeCheck(object, (PyTypeObject *)self->module->snapshot_type))
        return false;
    Snapshot *state = (Snapshot *)object;
    return state->bios == (PyObject *)self->storage->bios &&
           PyUnicode_Compare(state->rom_sha1, self->rom_sha1) == 0;
}

/* Those of another build would land on other code, so the machine then keeps its own. */
static int restore_patches(Machine *self, const Snapshot *state) {
    bool applies = state->patches != self->storage->patches && self->rom_sha1 &&
                   PyUnicode_Compare(state->rom_sha1, self->rom_sha1) == 0;
    return applies ? machine_set_patches(self, state->patches) : 0;
}

static int restore(Machine *self, PyObject *state, Image *bios) {
    if (changes_begin_jump(self) < 0 || restore_patches(self, (Snapshot *)state) < 0)
        return -1;
    storage_set_bios(self->storage, bios);
    gba_snapshot_restore(self->gba, ((Snapshot *)state)->snapshot);
    replace_reference(&self->save_ancestry, ((Snapshot *)state)->save_ancestry);
    replace_reference(&self->last_state, state);
    return changes_end(self, "load", "(O)", state);
}

static PyObject *restore_unchecked(Machine *self, PyObject *args) {
    PyObject *state;
    bool failed = !PyArg_ParseTuple(args, "O!", self->module->snapshot_type, &state) ||
                  !machine_idle(self) || restore(self, state, self->storage->bios) < 0;
    return failed ? NULL : none();
}

static PyObject *load_state(Machine *self, PyObject *const *args, Py_ssize_t count,
                            PyObject *keywords) {
    static const Signature signature = {"load_state", 1, 1, {"state", "check_rom"}};
    PyObject *values[2] = {0};
    if (parse_arguments(&signature, args, count, keywords, values) < 0 || !rom_sha1(self) ||
        !machine_idle(self))
        return NULL;
    if (plainly_fits(self, values[0]))
        return restore(self, values[0], self->storage->bios) < 0 ? NULL : none();

    PyObject *fitted = PyObject_CallMethod((PyObject *)self, "_fit_state", "OO", values[0],
                                           values[1] ? values[1] : Py_True);
    if (!fitted)
        return NULL;
    PyObject *state;
    Image *bios;
    bool failed = !PyArg_ParseTuple(fitted, "O!O!", self->module->snapshot_type, &state,
                                    self->module->image_type, &bios) ||
                  restore(self, state, bios) < 0;
    Py_DECREF(fitted);
    return failed ? NULL : none();
}

static PyMethodDef methods[] = {
    {"save_state", METHOD(save_state), METH_NOARGS,
     "save_state($self, /)\n--\n\n"
     "Return the State of the machine, which can be taken at any instruction."},
    {"load_state", METHOD(load_state), METH_FASTCALL | METH_KEYWORDS,
     "load_state($self, /, state, *, check_rom=True)\n--\n\n"
     "Continue from a State, a state file's path or its content.\n\n"
     "A StateError leaves the machine as it was. `check_rom=False` accepts the state of another\n"
     "ROM, such as an earlier build of the same game."},
    {"_restore", METHOD(restore_unchecked), METH_VARARGS, "Load a State of any ROM and BIOS."},
    {"_snapshot", METHOD(take_snapshot), METH_NOARGS, "save_state(), unknown to the hook."},
    {0},
};

static PyMethodDef functions[] = {
    {"decode_state", decode, METH_VARARGS,
     "Return the State that a file's fields describe, and load it into a scratch machine."},
    {0},
};

static PyMethodDef snapshot_methods[] = {
    {"_encode", METHOD(encode), METH_O, "Return the fields, with or without pictures and samples."},
    {0},
};

static PyGetSetDef snapshot_properties[] = {
    {"frame_count", (getter)get_frame_count, NULL, "The machine's frame count.", NULL},
    {"rom_sha1", (getter)get_rom_sha1, NULL, "The ROM's SHA-1, in hexadecimal.", NULL},
    {"_save_ancestry", NULL, (setter)set_save_ancestry, "What a machine adopts with it.", NULL},
    {"_patches", (getter)get_patches, NULL, "The records of the ROM's patched bytes.", NULL},
    {"_bios", (getter)get_bios, NULL, "The BIOS, or its hash.", NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "The compiled half of State."},
    {Py_tp_dealloc, (void *)snapshot_dealloc},
    {Py_tp_methods, snapshot_methods},
    {Py_tp_getset, snapshot_properties},
    {0},
};

static PyType_Spec spec = {
    "gbaemu._core.Snapshot", sizeof(Snapshot), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

static int setup(PyObject *module) {
    return module_add_type(module, &spec, &((Module *)PyModule_GetState(module))->snapshot_type);
}

const Part state_part = {.methods = methods, .functions = functions, .setup = setup};
