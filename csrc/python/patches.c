/* A machine's own changes to its ROM. gbaemu/_cartridge/live_patches.py describes their records. */
#include "python/changes.h"

#include "gba/patches.h"

enum { RECORD_SIZE = 5 };

typedef struct {
    const uint8_t *at, *end;
} Records;

static Records records_of(PyObject *patches) {
    if (!patches)
        return (Records){0};
    const uint8_t *start = (const uint8_t *)PyBytes_AsString(patches);
    return (Records){start, start + PyBytes_Size(patches) / RECORD_SIZE * RECORD_SIZE};
}

static uint32_t offset_in(const uint8_t *record) {
    return record[0] | record[1] << 8 | record[2] << 16 | (uint32_t)record[3] << 24;
}

/* Takes over the reference to `rom`. */
static void adopt(Storage *storage, Image *rom, PyObject *patches) {
    Image *old = storage->rom;
    storage->rom = rom;
    gba_set_rom(storage->gba, rom->image);
    replace_reference(&storage->patches, patches);
    Py_DECREF(old);
}

/* The machine's ROM, if no other machine and no view has it, or else a copy of the unpatched one.
 */
static Image *own_rom(Machine *self) {
    Storage *storage = self->storage;
    if (Py_REFCNT((PyObject *)storage->rom) == 1)
        return (Image *)Py_NewRef((PyObject *)storage->rom);
    const GbaImage *unpatched = storage->unpatched->image;
    Image *rom = object_new(self->module->image_type);
    if (rom &&
        !(rom->image = gba_image_new(gba_image_data(unpatched), gba_image_size(unpatched)))) {
        Py_CLEAR(rom);
        PyErr_NoMemory();
    }
    return rom;
}

int machine_set_patches(Machine *self, PyObject *patches) {
    Storage *storage = self->storage;
    patches = patches && PyBytes_Size(patches) ? patches : NULL;
    if (patches == storage->patches ||
        (patches && storage->patches &&
         PyObject_RichCompareBool(patches, storage->patches, Py_EQ) == 1))
        return 0;
    if (!patches) {
        adopt(storage, (Image *)Py_NewRef((PyObject *)storage->unpatched), NULL);
        return 0;
    }
    const GbaImage *unpatched = storage->unpatched->image;
    for (Records new = records_of(patches); new.at != new.end; new.at += RECORD_SIZE) {
        if (offset_in(new.at) >= gba_image_size(unpatched)) {
            PyErr_SetString(self->module->StateError,
                            "the state is damaged: it patches bytes past the end of the ROM");
            return -1;
        }
    }
    Image *rom = own_rom(self);
    if (!rom)
        return -1;
    uint8_t *bytes = gba_image_edit(rom->image);
    for (Records old = records_of(storage->patches); old.at != old.end; old.at += RECORD_SIZE)
        bytes[offset_in(old.at)] = gba_image_data(unpatched)[offset_in(old.at)];
    for (Records new = records_of(patches); new.at != new.end; new.at += RECORD_SIZE)
        bytes[offset_in(new.at)] = new.at[RECORD_SIZE - 1];
    adopt(storage, rom, patches);
    return 0;
}

static PyObject *patch(Machine *self, PyObject *args) {
    PyObject *patches, *address, *data;
    if (!PyArg_ParseTuple(args, "SOS", &patches, &address, &data) || changes_begin(self) < 0 ||
        machine_set_patches(self, patches) < 0)
        return NULL;
    gba_refetch_rom(self->gba);
    return changes_end(self, "patch", "OO", address, data) < 0 ? NULL : none();
}

static PyObject *share_patches(Machine *self, PyObject *args) {
    Machine *other;
    if (!PyArg_ParseTuple(args, "O!", self->module->machine_type, &other) || !machine_idle(self) ||
        !machine_peek(other))
        return NULL;
    Storage *theirs = other->storage;
    if (theirs->patches && theirs->unpatched == self->storage->unpatched)
        adopt(self->storage, (Image *)Py_NewRef((PyObject *)theirs->rom), theirs->patches);
    return none();
}

static PyObject *get_patches(Machine *self, void *Py_UNUSED(closure)) {
    if (!machine_peek(self))
        return NULL;
    return self->storage->patches ? Py_NewRef(self->storage->patches) : PyBytes_FromString("");
}

static PyMethodDef methods[] = {
    {"_patch", METHOD(patch), METH_VARARGS, "Take new patches, and report what made them."},
    {"_share_patches", METHOD(share_patches), METH_VARARGS, "Use another machine's patched ROM."},
    {0},
};

static PyGetSetDef properties[] = {
    {"_patches", (getter)get_patches, NULL, "The records of the bytes that were patched.", NULL},
    {0},
};

const Part patches_part = {.methods = methods, .properties = properties};
