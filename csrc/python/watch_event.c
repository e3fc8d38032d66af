/* EventBase: a hit as the core reports it. gbaemu.Event gives the numbers their meaning. */
#include "python/watch.h"

#include <string.h>
#include <structmember.h>

typedef struct {
    PyObject ob_base;
    GbaEvent event;
    PyObject *trigger, *symbols, *text;
} Event;

PyObject *log_text(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *event_new(PyObject *type, const GbaEvent *event, PyObject *trigger, PyObject *symbols) {
    PyObject *text = event->text ? log_text(event->text) : none();
    /* Allocating can run the garbage collector, and through it code that frees `event`. */
    GbaEvent copy = *event;
    Event *self = text ? object_new(type) : NULL;
    if (!self) {
        Py_XDECREF(text);
        return NULL;
    }
    self->event = copy;
    self->event.text = NULL;
    self->trigger = Py_NewRef(trigger);
    self->symbols = Py_NewRef(symbols);
    self->text = text;
    return (PyObject *)self;
}

static PyObject *event_from_fields(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    static char *names[] = {"trigger", "symbols", "cycle", "frame",  "pc",    "caller", "address",
                            "old",     "new",     "size",  "source", "crash", "text",   NULL};
    PyObject *trigger, *symbols;
    unsigned long long cycle, frame;
    GbaEvent e = {.source = GBA_SOURCE_HARDWARE};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "OOKKII|IIIbbbz", names, &trigger, &symbols,
                                     &cycle, &frame, &e.pc, &e.caller, &e.address, &e.old_value,
                                     &e.value, &e.size, &e.source, &e.crash, &e.text))
        return NULL;
    e.cycle = cycle;
    e.frame = frame;
    return event_new((PyObject *)type, &e, trigger, symbols);
}

static int event_traverse(Event *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)self));
    Py_VISIT(self->trigger);
    Py_VISIT(self->symbols);
    return 0;
}

static void event_dealloc(Event *self) {
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->trigger);
    Py_XDECREF(self->symbols);
    Py_XDECREF(self->text);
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
    {"_symbols", T_OBJECT, offsetof(Event, symbols), READONLY, NULL},
    {"_address", T_UINT, offsetof(Event, event.address), READONLY, NULL},
    {"_old", T_UINT, offsetof(Event, event.old_value), READONLY, NULL},
    {"_new", T_UINT, offsetof(Event, event.value), READONLY, NULL},
    {"_size", T_UBYTE, offsetof(Event, event.size), READONLY, NULL},
    {"_source", T_UBYTE, offsetof(Event, event.source), READONLY, NULL},
    {"_crash", T_UBYTE, offsetof(Event, event.crash), READONLY, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "The compiled half of Event."},
    {Py_tp_new, (void *)event_from_fields},
    {Py_tp_dealloc, (void *)event_dealloc},
    {Py_tp_traverse, (void *)event_traverse},
    {Py_tp_members, members},
    {0},
};

static PyType_Spec spec = {"gbaemu._core.EventBase", sizeof(Event), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};

static int setup(PyObject *module) {
    return module_add_type(module, &spec, &((Module *)PyModule_GetState(module))->event_base_type);
}

const Part watch_event_part = {.setup = setup};
