/* The owners of the core's memory, and the buffers that NumPy's views wrap.
 *
 * Memory is freed when its last view dies, never by close(). */
#include "python/binding.h"

/* ---- Image ---- */

static PyObject *image_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    static char *names[] = {"data", NULL};
    Py_buffer data;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "y*", names, &data))
        return NULL;
    Image *self = NULL;
    if (data.len > GBA_ROM_LIMIT) {
        PyErr_SetString(PyExc_ValueError, "an image has at most 32 MiB");
    } else if ((self = object_new((PyObject *)type))) {
        self->image = gba_image_new(data.buf, (size_t)data.len);
        if (!self->image) {
            Py_CLEAR(self);
            PyErr_NoMemory();
        }
    }
    PyBuffer_Release(&data);
    return (PyObject *)self;
}

static void image_dealloc(Image *self) {
    if (self->image)
        gba_image_free(self->image);
    object_free(self);
}

static int image_get_buffer(Image *self, Py_buffer *view, int flags) {
    return PyBuffer_FillInfo(view, (PyObject *)self, (void *)gba_image_data(self->image),
                             (Py_ssize_t)gba_image_size(self->image), true, flags);
}

static PyType_Slot image_slots[] = {
    {Py_tp_doc, "An immutable ROM or BIOS, which machines share with the code decoded from it."},
    {Py_tp_new, (void *)image_new},
    {Py_tp_dealloc, (void *)image_dealloc},
    {Py_bf_getbuffer, (void *)image_get_buffer},
    {0},
};

static PyType_Spec image_spec = {"gbaemu._core.Image", sizeof(Image), 0,
                                 Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, image_slots};

/* ---- Storage ---- */

Storage *storage_new(Module *module, Image *rom, Image *bios, bool multiboot) {
    Storage *self = object_new(module->storage_type);
    if (!self)
        return NULL;
    self->rom = (Image *)Py_NewRef((PyObject *)rom);
    self->unpatched = (Image *)Py_NewRef((PyObject *)rom);
    self->bios = (Image *)Py_NewRef((PyObject *)bios);
    self->gba = gba_new(rom->image, bios->image, multiboot);
    if (!self->gba) {
        Py_CLEAR(self);
        PyErr_NoMemory();
    }
    return self;
}

void storage_drop_tripwires(Storage *storage) {
    while (storage->tripwire_count) {
        GbaWatch *watch = storage->tripwires[--storage->tripwire_count];
        gba_unfollow(&storage->followers, watch);
        gba_watch_free(watch);
    }
}

void storage_set_bios(Storage *storage, Image *bios) {
    Image *old = storage->bios;
    if (bios == old)
        return;
    storage->bios = (Image *)Py_NewRef((PyObject *)bios);
    gba_set_bios(storage->gba, bios->image);
    Py_DECREF(old);
}

bool storage_take_written(Storage *storage) {
    bool written = storage->written || storage->writable_spans;
    storage->written = false;
    return written;
}

static void storage_dealloc(Storage *self) {
    storage_drop_tripwires(self);
    if (self->gba)
        gba_free(self->gba);
    Py_DECREF(self->rom);
    Py_DECREF(self->unpatched);
    Py_XDECREF(self->patches);
    Py_DECREF(self->bios);
    object_free(self);
}

static PyType_Slot storage_slots[] = {{Py_tp_dealloc, (void *)storage_dealloc}, {0}};

static PyType_Spec storage_spec = {"gbaemu._core.Storage", sizeof(Storage), 0,
                                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                                   storage_slots};

/* ---- Span ---- */

typedef struct {
    PyObject ob_base;
    PyObject *owner;
    const uint8_t *data;
    Py_ssize_t size;
    bool writable;
} Span;

PyObject *span_new(Module *module, PyObject *owner, const uint8_t *data, size_t size) {
    Span *self = object_new(module->span_type);
    if (!self)
        return NULL;
    self->owner = Py_NewRef(owner);
    self->data = data;
    self->size = (Py_ssize_t)size;
    self->writable = Py_IS_TYPE(owner, (PyTypeObject *)module->storage_type);
    if (self->writable)
        ((Storage *)owner)->writable_spans++;
    return (PyObject *)self;
}

static void span_dealloc(Span *self) {
    if (self->writable) {
        Storage *storage = (Storage *)self->owner;
        storage->writable_spans--;
        storage->written = true;
    }
    Py_DECREF(self->owner);
    object_free(self);
}

static int span_get_buffer(Span *self, Py_buffer *view, int flags) {
    return PyBuffer_FillInfo(view, (PyObject *)self, (void *)self->data, self->size,
                             !self->writable, flags);
}

static PyType_Slot span_slots[] = {
    {Py_tp_dealloc, (void *)span_dealloc},
    {Py_bf_getbuffer, (void *)span_get_buffer},
    {0},
};

static PyType_Spec span_spec = {"gbaemu._core.Span", sizeof(Span), 0,
                                Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, span_slots};

static int setup(PyObject *module) {
    Module *state = PyModule_GetState(module);
    if (module_add_type(module, &image_spec, &state->image_type) < 0 ||
        module_add_type(module, &storage_spec, &state->storage_type) < 0)
        return -1;
    return module_add_type(module, &span_spec, &state->span_type);
}

const Part storage_part = {.setup = setup};
