/* The Machine type: its life, its guards against misuse, its buttons and its counters. */
#include "python/changes.h"
#include "python/watch.h"

#include <stdlib.h>

/* ---- Guards ---- */

Gba *machine_peek(Machine *self) {
    if (!self->gba)
        PyErr_SetString(PyExc_ValueError,
                        "this GBA has no ROM: a subclass must call super().__init__(rom)");
    return self->gba;
}

static bool refuse_other_thread(Machine *self) {
    if (!self->running || (self->paused && self->runner == PyThread_get_thread_ident()))
        return false;
    PyErr_SetString(self->module->BusyError,
                    "this GBA is running in another thread: wait for that call to return, or give "
                    "each thread its own copy()");
    return true;
}

Gba *machine_access(Machine *self) {
    if (self->closed) {
        PyErr_SetString(PyExc_ValueError, "this GBA is closed");
        return NULL;
    }
    return refuse_other_thread(self) ? NULL : machine_peek(self);
}

Gba *machine_idle(Machine *self) {
    Gba *gba = machine_access(self);
    if (gba && self->running) {
        PyErr_SetString(self->module->BusyError,
                        "a callback cannot step, load, reset or close the GBA that called it: use "
                        "run_until() to stop there, or work on a copy()");
        return NULL;
    }
    return gba;
}

/* ---- Drawing ---- */

static PyObject *get_render_all(Machine *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(self->render_all);
}

static int set_render_all(Machine *self, PyObject *value, void *Py_UNUSED(closure)) {
    return require_value(value) < 0 ? -1 : parse_flag(value, &self->render_all);
}

/* ---- Life ---- */

static PyObject *machine_new(PyTypeObject *type, PyObject *Py_UNUSED(args),
                             PyObject *Py_UNUSED(keywords)) {
    Module *module = module_of_type(type);
    Machine *self = module ? object_new((PyObject *)type) : NULL;
    if (self)
        self->module = module;
    return (PyObject *)self;
}

static PyObject *power_on(Machine *self, PyObject *args) {
    PyObject *image_type = self->module->image_type;
    Image *rom, *bios;
    int multiboot;
    if (!PyArg_ParseTuple(args, "O!O!p", image_type, &rom, image_type, &bios, &multiboot))
        return NULL;
    const char *fault = NULL;
    if (self->storage)
        fault = "this GBA already has a ROM: make a new one, or call reset()";
    else if (gba_image_size(bios->image) != GBA_BIOS_SIZE)
        fault = "a BIOS has 16,384 bytes";
    else if (multiboot && gba_image_size(rom->image) > GBA_EWRAM_SIZE)
        fault = "a multiboot image has at most 256 KiB";
    if (fault) {
        PyErr_SetString(PyExc_ValueError, fault);
        return NULL;
    }
    self->storage = storage_new(self->module, rom, bios, multiboot);
    if (!self->storage)
        return NULL;
    self->gba = self->storage->gba;
    self->boot_bios = (Image *)Py_NewRef((PyObject *)bios);
    self->multiboot = multiboot;
    return none();
}

static PyObject *reset(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (changes_begin_jump(self) < 0)
        return NULL;
    storage_set_bios(self->storage, self->boot_bios);
    gba_reset(self->gba);
    return changes_end(self, "reset", "()") < 0 ? NULL : none();
}

static int machine_traverse(Machine *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)self));
    Py_VISIT(self->watches);
    Py_VISIT(self->hook);
    Py_VISIT(self->last_state);
    return 0;
}

static int machine_clear(Machine *self) {
    watches_release(self);
    Py_CLEAR(self->hook);
    changes_forget_views(self);
    Py_CLEAR(self->last_state);
    return 0;
}

static PyObject *close_machine(Machine *self, PyObject *Py_UNUSED(unused)) {
    if (self->running && !machine_idle(self))
        return NULL;
    self->closed = true;
    machine_clear(self);
    return none();
}

static void machine_dealloc(Machine *self) {
    PyObject_GC_UnTrack(self);
    machine_clear(self);
    Py_XDECREF((PyObject *)self->storage);
    Py_XDECREF((PyObject *)self->boot_bios);
    Py_XDECREF(self->rom_sha1);
    Py_XDECREF(self->save_ancestry);
    free(self->memory_copy);
    object_free(self);
}

static PyObject *require_idle(Machine *self, PyObject *Py_UNUSED(unused)) {
    return machine_idle(self) ? none() : NULL;
}

/* ---- Properties ---- */

static PyObject *get_buttons(Machine *self, void *Py_UNUSED(closure)) {
    if (!machine_peek(self))
        return NULL;
    unsigned mask = gba_buttons(self->gba) & GBA_ALL_BUTTONS;
    PyObject **cached = &self->module->buttons[mask];
    if (!*cached)
        *cached = PyObject_CallFunction(self->module->Button, "I", mask);
    return Py_XNewRef(*cached);
}

static int set_buttons(Machine *self, PyObject *value, void *Py_UNUSED(closure)) {
    if (require_value(value) < 0)
        return -1;
    PyObject *number = PyIndex_Check(value)
                           ? Py_NewRef(value)
                           : PyObject_CallFunctionObjArgs(self->module->parse_buttons, value, NULL);
    if (!number)
        return -1;
    int64_t mask = 0;
    int status = parse_integer(number, "a mask of buttons", 0, GBA_ALL_BUTTONS, &mask);
    Py_DECREF(number);
    if (status < 0 || !machine_access(self))
        return -1;
    if (gba_buttons(self->gba) == mask)
        return 0;
    gba_set_buttons(self->gba, (unsigned)mask);
    return machine_notify(self, "buttons", NULL);
}

static PyObject *get_frame_count(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? PyLong_FromUnsignedLongLong(gba_frame_count(self->gba)) : NULL;
}

static PyObject *get_cycles(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? PyLong_FromUnsignedLongLong(gba_cycles(self->gba)) : NULL;
}

static PyObject *get_scanline(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? PyLong_FromUnsignedLong(gba_scanline(self->gba)) : NULL;
}

static PyObject *get_lagged(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? PyBool_FromLong(gba_lagged(self->gba)) : NULL;
}

static PyObject *get_closed(Machine *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(self->closed);
}

static PyObject *get_save_ancestry(Machine *self, void *Py_UNUSED(closure)) {
    return self->save_ancestry ? Py_NewRef(self->save_ancestry) : PyTuple_New(0);
}

static int set_save_ancestry(Machine *self, PyObject *value, void *Py_UNUSED(closure)) {
    replace_reference(&self->save_ancestry, value);
    return 0;
}

static PyObject *get_shortcuts(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? PyLong_FromUnsignedLong(gba_shortcuts(self->gba)) : NULL;
}

static int set_shortcuts(Machine *self, PyObject *value, void *Py_UNUSED(closure)) {
    int64_t shortcuts = 0;
    if (require_value(value) < 0 ||
        parse_integer(value, "shortcuts", 0, GBA_SHORTCUT_ALL, &shortcuts) < 0 ||
        !machine_idle(self))
        return -1;
    gba_set_shortcuts(self->gba, (unsigned)shortcuts);
    return 0;
}

static PyObject *get_audio(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? PyBool_FromLong(gba_audio_enabled(self->gba)) : NULL;
}

static int set_audio(Machine *self, PyObject *value, void *Py_UNUSED(closure)) {
    bool enabled = false;
    if (require_value(value) < 0 || parse_flag(value, &enabled) < 0 || !machine_idle(self))
        return -1;
    if (gba_set_audio(self->gba, enabled))
        return 0;
    PyErr_NoMemory();
    return -1;
}

static PyObject *get_boot_bios(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? Py_NewRef((PyObject *)self->boot_bios) : NULL;
}

static PyObject *get_rom_image(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? Py_NewRef((PyObject *)self->storage->rom) : NULL;
}

static PyObject *get_bios_image(Machine *self, void *Py_UNUSED(closure)) {
    return machine_peek(self) ? Py_NewRef((PyObject *)self->storage->bios) : NULL;
}

static PyObject *get_multiboot(Machine *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(self->multiboot);
}

static PyMethodDef methods[] = {
    {"_power_on", METHOD(power_on), METH_VARARGS, "Insert the ROM and the BIOS, once."},
    {"_require_idle", METHOD(require_idle), METH_NOARGS, "Raise unless the machine can run now."},
    {"reset", METHOD(reset), METH_NOARGS,
     "reset($self, /)\n--\n\n"
     "Switch the console off and on. The battery save and the clock carry on."},
    {"_close", METHOD(close_machine), METH_NOARGS, "Refuse further runs and drop the watches."},
    {0},
};

static PyGetSetDef properties[] = {
    {"buttons", (getter)get_buttons, (setter)set_buttons,
     "The buttons that are held until changed. Assign a Button, a mask or text like 'A+RIGHT'.",
     NULL},
    {"frame_count", (getter)get_frame_count, NULL, "Frames completed since power-on.", NULL},
    {"cycles", (getter)get_cycles, NULL, "Cycles since power-on, 16,777,216 a second.", NULL},
    {"scanline", (getter)get_scanline, NULL, "The line that the display is on, 0-227.", NULL},
    {"lagged", (getter)get_lagged, NULL, "Whether the game did not read the keys last frame.",
     NULL},
    {"closed", (getter)get_closed, NULL, "Whether close() was called.", NULL},
    {"_shortcuts", (getter)get_shortcuts, (setter)set_shortcuts, "SHORTCUT_* bits.", NULL},
    {"_save_ancestry", (getter)get_save_ancestry, (setter)set_save_ancestry,
     "The saves that the chip descends from. States carry it along.", NULL},
    {"_render_all", (getter)get_render_all, (setter)set_render_all, "Draw every frame.", NULL},
    {"_audio", (getter)get_audio, (setter)set_audio, "Whether samples are computed.", NULL},
    {"_boot_bios", (getter)get_boot_bios, NULL, "The constructor's BIOS.", NULL},
    {"_rom_image", (getter)get_rom_image, NULL, "The ROM.", NULL},
    {"_bios_image", (getter)get_bios_image, NULL, "The BIOS in use.", NULL},
    {"_multiboot", (getter)get_multiboot, NULL, "Whether the ROM runs from EWRAM.", NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "The compiled half of GBA."}, {Py_tp_new, (void *)machine_new},
    {Py_tp_dealloc, (void *)machine_dealloc}, {Py_tp_traverse, (void *)machine_traverse},
    {Py_tp_clear, (void *)machine_clear},     {0},
};

static PyType_Spec spec = {"gbaemu._core.Machine", sizeof(Machine), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};

static int setup(PyObject *module) {
    static const struct {
        const char *name;
        long value;
    } shortcuts[] = {
        {"SHORTCUT_DECODED", GBA_SHORTCUT_DECODED},
        {"SHORTCUT_FUSION", GBA_SHORTCUT_FUSION},
        {"SHORTCUT_IDLE_LOOPS", GBA_SHORTCUT_IDLE_LOOPS},
        {"SHORTCUT_LAZY_EVENTS", GBA_SHORTCUT_LAZY_EVENTS},
        {"SHORTCUT_BLOCK_DMA", GBA_SHORTCUT_BLOCK_DMA},
        {"SHORTCUT_VECTORS", GBA_SHORTCUT_VECTORS},
        {"SHORTCUT_AVX2", GBA_SHORTCUT_AVX2},
        {"SHORTCUT_LINE_REUSE", GBA_SHORTCUT_LINE_REUSE},
        {"SHORTCUT_INTERRUPTS", GBA_SHORTCUT_INTERRUPTS},
        {"SHORTCUT_LOOPS", GBA_SHORTCUT_LOOPS},
        {"SHORTCUT_ALL", GBA_SHORTCUT_ALL},
    };
    for (size_t i = 0; i < sizeof shortcuts / sizeof *shortcuts; i++)
        if (PyModule_AddIntConstant(module, shortcuts[i].name, shortcuts[i].value) < 0)
            return -1;
    return module_add_type(module, &spec, &((Module *)PyModule_GetState(module))->machine_type);
}

const Part machine_part = {.methods = methods, .properties = properties, .setup = setup};
