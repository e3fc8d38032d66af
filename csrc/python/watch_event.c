/* EventBase: a hit as the core reports it. gbaemu.Event gives the numbers their meaning. */
#include "python/watch.h"

#include <string.h>
#include <structmember.h>

typedef struct {
    PyObject ob_base;
    GbaEvent event;
    PyObject *trigger, *setting, *text, *context;
} Event;

PyObject *log_text(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *event_new(PyObject *type, const GbaEvent *event, PyObject *trigger, PyObject *setting) {
    /* Allocating an object that the garbage collector tracks can run code that frees `event`. */
    PyObject *text = event->text ? log_text(event->text) : none();
    PyObject *context = text ? context_bytes(event->context) : NULL;
    GbaEvent copy = *event;
    Event *self = context ? object_new(type) : NULL;
    if (!self) {
        Py_XDECREF(text);
        Py_XDECREF(context);
        return NULL;
    }
    self->event = copy;
    self->event.text = NULL;
    self->event.context = NULL;
    self->context = context;
    self->trigger = Py_NewRef(trigger);
    self->setting = Py_NewRef(setting);
    self->text = text;
    return (PyObject *)self;
}

static PyObject *event_from_fields(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    static char *names[] = {"trigger", "setting",  "cycle",  "frame",   "pc",     "caller",
                            "address", "old",      "new",    "size",    "source", "cause",
                            "text",    "scanline", "access", "context", "plug",   NULL};
    PyObject *trigger, *setting, *context = Py_None;
    unsigned long long cycle, frame;
    GbaEvent e = {.source = GBA_SOURCE_HARDWARE, .scanline = GBA_LINES};
    GbaAccess *access = &e.access;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "OOKKII|IIIbbbzb(IbII)Ob", names, &trigger,
                                     &setting, &cycle, &frame, &e.pc, &e.caller, &e.address,
                                     &e.old_value, &e.value, &e.size, &e.source, &e.cause, &e.text,
                                     &e.scanline, &access->address, &access->size, &access->value,
                                     &access->origin, &context, &e.plug))
        return NULL;
    if (context != Py_None && !PyBytes_CheckExact(context))
        return PyErr_Format(PyExc_TypeError, "an event's context is bytes or None");
    e.cycle = cycle;
    e.frame = frame;
    Event *self = (Event *)event_new((PyObject *)type, &e, trigger, setting);
    if (self) {
        Py_DECREF(self->context);
        self->context = Py_NewRef(context);
    }
    return (PyObject *)self;
}

static PyObject *get_access(Event *self, void *Py_UNUSED(closure)) {
    const GbaAccess *access = &self->event.access;
    return Py_BuildValue("IiII", access->address, access->size, access->value, access->origin);
}

static int event_traverse(Event *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)self));
    Py_VISIT(self->trigger);
    Py_VISIT(self->setting);
    return 0;
}

static void event_dealloc(Event *self) {
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->trigger);
    Py_XDECREF(self->setting);
    Py_XDECREF(self->text);
    Py_XDECREF(self->context);
    object_free(self);
}

static PyMemberDef members[] = {
    {"trigger", T_OBJECT, offsetof(Event, trigger), READONLY,
     "The trigger or callable that fired."},
    {"frame", T_ULONGLONG, offsetof(Event, event.frame), READONLY, "`frame_count` at the time."},
    {"cycle", T_ULONGLONG, offsetof(Event, event.cycle), READONLY, "`cycles` at the time."},
    {"pc", T_UINT, offsetof(Event, event.pc), READONLY,
     "The address of the instruction that did it, or that the CPU was at."},
    {"caller", T_UINT, offsetof(Event, event.caller), READONLY,
     "`pc` or, inside a BIOS call, the address of the instruction that made the call."},
    {"text", T_OBJECT, offsetof(Event, text), READONLY, "The line that was printed, or None."},
    {"_setting", T_OBJECT, offsetof(Event, setting), READONLY, NULL},
    {"_address", T_UINT, offsetof(Event, event.address), READONLY, NULL},
    {"_old", T_UINT, offsetof(Event, event.old_value), READONLY, NULL},
    {"_new", T_UINT, offsetof(Event, event.value), READONLY, NULL},
    {"_size", T_UBYTE, offsetof(Event, event.size), READONLY, NULL},
    {"_source", T_UBYTE, offsetof(Event, event.source), READONLY, NULL},
    {"_cause", T_UBYTE, offsetof(Event, event.cause), READONLY, NULL},
    {"_scanline", T_UBYTE, offsetof(Event, event.scanline), READONLY, NULL},
    {"_plug", T_UBYTE, offsetof(Event, event.plug), READONLY, NULL},
    {"_context", T_OBJECT, offsetof(Event, context), READONLY, NULL},
    {0},
};

static PyGetSetDef properties[] = {
    {"_access", (getter)get_access, NULL, NULL, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "The compiled half of Event."},
    {Py_tp_new, (void *)event_from_fields},
    {Py_tp_dealloc, (void *)event_dealloc},
    {Py_tp_traverse, (void *)event_traverse},
    {Py_tp_members, members},
    {Py_tp_getset, properties},
    {0},
};

static PyType_Spec spec = {"gbaemu._core.EventBase", sizeof(Event), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};

static int setup(PyObject *module) {
    if (context_setup(module) < 0)
        return -1;
    return module_add_type(module, &spec, &((Module *)PyModule_GetState(module))->event_base_type);
}

const Part watch_event_part = {.methods = context_methods, .setup = setup};
