/* WatchHandle: a watch of the core, and the delivery of its hits to Python.
 *
 * A machine holds its armed handles in a set. A handle only borrows its machine, so that the two
 * form no cycle; watches_release ends the loan. */
#include "python/watch.h"

#include <stdlib.h>

typedef struct {
    PyObject ob_base;
    GbaWatch *watch;
    Machine *machine; /* NULL once it is removed */
    PyObject *event_type, *trigger, *setting;
    PyObject *callback; /* or NULL */
    bool ends_run;
} Handle;

int convert_trigger(PyObject *compiled, void *result) {
    GbaTrigger *trigger = result;
    int kind;
    Py_ssize_t length;
    PyObject *offsets;
    if (!PyArg_Parse(compiled, "(iIIIy#IS)", &kind, &trigger->start, &trigger->size,
                     &trigger->value, &trigger->text, &length, &trigger->ignored, &offsets))
        return 0;
    trigger->kind = (GbaTriggerKind)kind;
    uint32_t size = trigger->size;
    bool has_text =
        kind == GBA_TRIGGER_LOG || kind == GBA_TRIGGER_EXEC || kind == GBA_TRIGGER_FAULT;
    bool valid = kind >= 0 && kind < GBA_TRIGGER_KINDS && (!has_text || size == length) &&
                 (kind != GBA_TRIGGER_EQUALS || (size >= 1 && size <= 4));
    if (!valid)
        PyErr_SetString(PyExc_ValueError, "not a compiled trigger");
    return valid;
}

int watch_arm(Storage *storage, GbaWatch *watch, PyObject *compiled) {
    PyObject *offsets = PyTuple_GetItem(compiled, PyTuple_Size(compiled) - 1);
    if (!offsets)
        return -1;
    size_t count = (size_t)PyBytes_Size(offsets) / 4;
    if (watch && (count ? gba_follow(&storage->followers, watch, storage->gba,
                                     PyBytes_AsString(offsets), count)
                        : gba_watch_arm(watch, storage->gba)))
        return 0;
    PyErr_NoMemory();
    return -1;
}

int watches_follow(Machine *machine) {
    if (gba_update_followers(machine->storage->followers))
        return 0;
    PyErr_NoMemory();
    return -1;
}

/* ---- Delivery ---- */

static PyObject *make_event(Handle *self, const GbaEvent *event) {
    return event_new(self->event_type, event, self->trigger, self->setting);
}

static int deliver(Handle *self, const GbaEvent *hit) {
    if (!self->callback)
        return 0;
    PyObject *callback = Py_NewRef(self->callback); /* it may remove its own watch */
    PyObject *event = make_event(self, hit);
    PyObject *result = event ? PyObject_CallFunctionObjArgs(callback, event, NULL) : NULL;
    int status = result ? self->ends_run : -1;
    Py_XDECREF(result);
    Py_XDECREF(event);
    Py_DECREF(callback);
    return status;
}

static int deliver_queue(Machine *machine, int ends_run) {
    GbaEvent hit;
    for (GbaWatch *watch; (watch = gba_next_hit(machine->gba, &hit));) {
        PyObject *handle = Py_NewRef(gba_watch_owner(watch));
        int status = deliver((Handle *)handle, &hit);
        Py_DECREF(handle);
        if (status < 0)
            return -1;
        ends_run |= status;
    }
    return ends_run;
}

int watches_deliver(Machine *machine) {
    int status = deliver_queue(machine, gba_call_returned(machine->gba));
    if (status < 0 || !machine->storage->followers)
        return status;
    /* Moving a watch drops its queued hits, may add one, and is due again after a callback. */
    status = watches_follow(machine) < 0 ? -1 : deliver_queue(machine, status);
    return status < 0 || watches_follow(machine) < 0 ? -1 : status;
}

/* ---- Life ---- */

static void disarm(Handle *self) {
    if (self->machine)
        gba_unfollow(&self->machine->storage->followers, self->watch);
    gba_watch_disarm(self->watch);
    self->machine = NULL;
}

void watches_release(Machine *machine) {
    PyObject *watches = machine->watches;
    machine->watches = NULL;
    while (watches && PySet_Size(watches) > 0) {
        PyObject *handle = PySet_Pop(watches);
        disarm((Handle *)handle);
        Py_DECREF(handle);
    }
    Py_XDECREF(watches);
}

static int arm(Handle *self, Machine *machine, PyObject *compiled) {
    if (!machine->watches && !(machine->watches = PySet_New(NULL)))
        return -1;
    if (!machine_access(machine) || watch_arm(machine->storage, self->watch, compiled) < 0)
        return -1;
    self->machine = machine;
    return PySet_Add(machine->watches, (PyObject *)self);
}

static PyObject *add_watch(Machine *machine, PyObject *args) {
    Module *module = machine->module;
    GbaTrigger compiled;
    PyObject *event_type, *trigger, *setting, *callback;
    unsigned kept;
    int ends_run;
    if (!PyArg_ParseTuple(args, "O&O!OOOIp", convert_trigger, &compiled, &PyType_Type, &event_type,
                          &trigger, &setting, &callback, &kept, &ends_run))
        return NULL;
    if (!PyType_IsSubtype((PyTypeObject *)event_type, (PyTypeObject *)module->event_base_type)) {
        PyErr_SetString(PyExc_TypeError, "the type of events must derive from EventBase");
        return NULL;
    }
    Handle *self = object_new(module->watch_type);
    if (!self)
        return NULL;
    self->event_type = Py_NewRef(event_type);
    self->trigger = Py_NewRef(trigger);
    self->setting = Py_NewRef(setting);
    self->callback = callback == Py_None ? NULL : Py_NewRef(callback);
    self->ends_run = ends_run;
    unsigned flags = (self->callback ? GBA_WATCH_QUEUES : 0) | (ends_run ? GBA_WATCH_CONTEXT : 0);
    self->watch = gba_watch_new(&compiled, flags, kept, self);
    if (arm(self, machine, PyTuple_GetItem(args, 0)) < 0)
        Py_CLEAR(self);
    return (PyObject *)self;
}

/* Another thread's run may be adding events. */
static int require_access(Handle *self) {
    return self->machine && !machine_access(self->machine) ? -1 : 0;
}

static PyObject *remove_watch(Handle *self, PyObject *Py_UNUSED(unused)) {
    if (require_access(self) < 0)
        return NULL;
    PyObject *watches = self->machine ? self->machine->watches : NULL;
    disarm(self);
    if (watches && PySet_Discard(watches, (PyObject *)self) < 0)
        return NULL;
    Py_CLEAR(self->callback);
    return none();
}

static int handle_traverse(Handle *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)self));
    Py_VISIT(self->event_type);
    Py_VISIT(self->trigger);
    Py_VISIT(self->setting);
    Py_VISIT(self->callback);
    return 0;
}

static int handle_clear(Handle *self) {
    Py_CLEAR(self->callback);
    return 0;
}

static void handle_dealloc(Handle *self) {
    PyObject_GC_UnTrack(self);
    if (self->machine)
        disarm(self);
    gba_watch_free(self->watch);
    handle_clear(self);
    Py_XDECREF(self->event_type);
    Py_XDECREF(self->trigger);
    Py_XDECREF(self->setting);
    object_free(self);
}

/* ---- Hits ---- */

static PyObject *counts(Handle *self, PyObject *Py_UNUSED(unused)) {
    if (require_access(self) < 0)
        return NULL;
    return Py_BuildValue("Kn", (unsigned long long)gba_watch_count(self->watch),
                         (Py_ssize_t)gba_watch_events_kept(self->watch));
}

static PyObject *events(Handle *self, PyObject *Py_UNUSED(unused)) {
    PyObject *list = PyList_New(0);
    /* Each allocation can run other code, so the guard is taken anew for each event. */
    for (size_t i = 0; list; i++) {
        int status = require_access(self);
        const GbaEvent *kept = status < 0 ? NULL : gba_watch_event(self->watch, i);
        if (status == 0 && !kept)
            break;
        PyObject *event = kept ? make_event(self, kept) : NULL;
        if (!event || PyList_Append(list, event) < 0)
            Py_CLEAR(list);
        Py_XDECREF(event);
    }
    return list;
}

static PyObject *clear(Handle *self, PyObject *Py_UNUSED(unused)) {
    if (require_access(self) < 0)
        return NULL;
    gba_watch_clear(self->watch);
    return none();
}

static PyObject *holds(Handle *self, PyObject *Py_UNUSED(unused)) {
    if (require_access(self) < 0 || (self->machine && watches_follow(self->machine) < 0))
        return NULL;
    GbaEvent event;
    if (!gba_watch_holds(self->watch, &event))
        return none();
    GbaContext *context = gba_context(self->machine->gba);
    event.context = context;
    PyObject *result = make_event(self, &event);
    free(context);
    return result;
}

static PyObject *get_armed(Handle *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(self->machine != NULL);
}

static PyMethodDef handle_methods[] = {
    {"remove", METHOD(remove_watch), METH_NOARGS, "Disarm it. Its events stay."},
    {"counts", METHOD(counts), METH_NOARGS, "Return the numbers of hits and of kept events."},
    {"events", METHOD(events), METH_NOARGS, "Return the kept events, oldest first."},
    {"clear", METHOD(clear), METH_NOARGS, "Forget the hits so far."},
    {"holds", METHOD(holds), METH_NOARGS, "Return an event if it is true already, else None."},
    {0},
};

static PyGetSetDef handle_properties[] = {
    {"armed", (getter)get_armed, NULL, "Whether it has not been removed.", NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "The compiled half of Watch."},
    {Py_tp_dealloc, (void *)handle_dealloc},
    {Py_tp_traverse, (void *)handle_traverse},
    {Py_tp_clear, (void *)handle_clear},
    {Py_tp_methods, handle_methods},
    {Py_tp_getset, handle_properties},
    {0},
};

static PyType_Spec spec = {
    "gbaemu._core.WatchHandle", sizeof(Handle), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

static PyMethodDef methods[] = {
    {"_add_watch", METHOD(add_watch), METH_VARARGS, "Arm a compiled trigger."},
    {0},
};

static int setup(PyObject *module) {
    static const char *const kinds[GBA_TRIGGER_KINDS] = {
        [GBA_TRIGGER_EXEC] = "TRIGGER_EXEC",
        [GBA_TRIGGER_READ] = "TRIGGER_READ",
        [GBA_TRIGGER_WRITE] = "TRIGGER_WRITE",
        [GBA_TRIGGER_EQUALS] = "TRIGGER_EQUALS",
        [GBA_TRIGGER_SWI] = "TRIGGER_SWI",
        [GBA_TRIGGER_IRQ] = "TRIGGER_IRQ",
        [GBA_TRIGGER_SCANLINE] = "TRIGGER_SCANLINE",
        [GBA_TRIGGER_LOG] = "TRIGGER_LOG",
        [GBA_TRIGGER_SAVE] = "TRIGGER_SAVE",
        [GBA_TRIGGER_CRASH] = "TRIGGER_CRASH",
        [GBA_TRIGGER_CYCLE] = "TRIGGER_CYCLE",
        [GBA_TRIGGER_FAULT] = "TRIGGER_FAULT",
        [GBA_TRIGGER_BREAKPOINT] = "TRIGGER_BREAKPOINT",
    };
    for (int kind = 0; kind < GBA_TRIGGER_KINDS; kind++)
        if (PyModule_AddIntConstant(module, kinds[kind], kind) < 0)
            return -1;
    if (PyModule_AddIntConstant(module, "FAULT_ONCE", GBA_FAULT_ONCE) < 0)
        return -1;
    return module_add_type(module, &spec, &((Module *)PyModule_GetState(module))->watch_type);
}

const Part watch_part = {.methods = methods, .setup = setup};
