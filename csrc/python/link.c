/* The Cable type: the compiled half of gbaemu.Link. */
#include "python/changes.h"

#include <string.h>

#include "host/clock.h"
#include "host/link.h"
#include "python/watch.h"

typedef struct {
    PyObject ob_base;
    GbaCable *cable; /* NULL once it has been pulled */
    Machine *machines[GBA_CABLE_PLUGS];
    unsigned count;
} Cable;

/* ---- Life ---- */

static bool all_pass(Cable *self, Gba *(*guard)(Machine *)) {
    if (!self->cable) {
        PyErr_SetString(PyExc_ValueError, "this Link is closed");
        return false;
    }
    for (unsigned i = 0; i < self->count; i++)
        if (!guard(self->machines[i]))
            return false;
    return true;
}

/* Link has checked the number of machines, and that they differ and have no cable. */
static PyObject *cable_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    Module *module = module_of_type(type);
    Cable *self = module ? object_new((PyObject *)type) : NULL;
    if (!self)
        return NULL;
    Machine *m[GBA_CABLE_PLUGS] = {0};
    Gba *cores[GBA_CABLE_PLUGS];
    PyObject *kind = module->machine_type;
    bool valid =
        PyArg_ParseTuple(args, "O!O!|O!O!", kind, &m[0], kind, &m[1], kind, &m[2], kind, &m[3]);
    for (unsigned i = 0; valid && i < GBA_CABLE_PLUGS && m[i]; i++) {
        self->machines[self->count++] = (Machine *)Py_NewRef((PyObject *)m[i]);
        valid = (cores[i] = machine_idle(m[i])) != NULL;
    }
    if (valid && !(self->cable = gba_cable_new(cores, self->count)))
        PyErr_NoMemory();
    if (!self->cable)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static int cable_traverse(Cable *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)self));
    for (unsigned i = 0; i < self->count; i++)
        Py_VISIT((PyObject *)self->machines[i]);
    return 0;
}

static int cable_clear(Cable *self) {
    gba_cable_free(self->cable);
    self->cable = NULL;
    while (self->count)
        Py_DECREF((PyObject *)self->machines[--self->count]);
    return 0;
}

static void cable_dealloc(Cable *self) {
    PyObject_GC_UnTrack(self);
    cable_clear(self);
    object_free(self);
}

static PyObject *pull(Cable *self, PyObject *Py_UNUSED(unused)) {
    for (unsigned i = 0; i < self->count; i++)
        if (self->machines[i]->running && !machine_idle(self->machines[i]))
            return NULL;
    cable_clear(self);
    return none();
}

/* ---- Running ---- */

static void set_paused(Cable *self, bool paused) {
    for (unsigned i = 0; i < self->count; i++)
        self->machines[i]->paused = paused;
}

static uint64_t lines_printed(const LinkRun *run, unsigned count) {
    uint64_t lines = 0;
    for (unsigned i = 0; i < count; i++)
        lines += gba_log_count(run->members[i].gba);
    return lines;
}

/* Python gets the logs' new lines, and a look for Ctrl-C, at the end of a frame. */
static int run_slice(Cable *self, LinkRun *run) {
    for (unsigned i = 0; i < self->count; i++)
        if (machine_prepare_run(self->machines[i], &run->members[i]) < 0)
            return -1;
    set_paused(self, false);
    PyThreadState *thread = PyEval_SaveThread();
    uint64_t printed = lines_printed(run, self->count);
    Stopwatch stopwatch = {0};
    while (link_run_advance(run) && lines_printed(run, self->count) == printed &&
           stopwatch_read(&stopwatch) <= SIGNAL_MICROSECONDS)
        continue;
    PyEval_RestoreThread(thread);
    set_paused(self, true);
    return 0;
}

/* As machine_attend. A callback of one machine may look at any other. */
static int attend(Cable *self, LinkRun *run) {
    int status = 0;
    for (unsigned i = 0; i < self->count; i++)
        changes_forget_views(self->machines[i]);
    for (unsigned i = 0; i < self->count; i++)
        if (changes_watch_views(self->machines[i]) < 0)
            return -1;
    /* Only the machine that ran last can have something due, and it goes first, so that no
     * exception makes its observers miss a frame. */
    for (int due = 1; due >= 0; due--)
        for (unsigned i = 0; i < self->count; i++) {
            if (!!run->members[i].due != due)
                continue;
            int ends = machine_attend(self->machines[i], run->members[i].due);
            if (ends < 0)
                return -1;
            status |= ends;
        }
    for (unsigned i = 0; i < self->count; i++)
        run->members[i].due = 0;
    return status;
}

static int report_transfers(PyObject *on_transfers) {
    PyObject *result = PyObject_CallNoArgs(on_transfers);
    int ends = result ? PyObject_IsTrue(result) : -1;
    Py_XDECREF(result);
    return ends;
}

static PyObject *run_method(Cable *self, PyObject *args) {
    long long frames, cycles;
    int draws, draws_all;
    PyObject *on_transfers;
    if (!PyArg_ParseTuple(args, "LLppO", &frames, &cycles, &draws, &draws_all, &on_transfers) ||
        !all_pass(self, machine_idle))
        return NULL;
    LinkRun run = {.cable = self->cable,
                   .frames = frames,
                   .cycles = cycles,
                   .draws = draws,
                   .draws_all = draws_all,
                   .reports_transfers = on_transfers != Py_None};
    for (unsigned i = 0; i < self->count; i++) {
        run.members[i] = (Run){.frames = 1, .linked = true};
        self->machines[i]->running = self->machines[i]->paused = true;
        self->machines[i]->runner = PyThread_get_thread_ident();
    }
    /* A callback that raised may have left hits undelivered. */
    int status = 0;
    for (unsigned i = 0; status == 0 && i < self->count; i++)
        status = watches_deliver(self->machines[i]);
    while (status == 0 && !link_run_is_over(&run)) {
        status = run_slice(self, &run) < 0 ? -1 : attend(self, &run);
        if (status >= 0 && run.reports_transfers) {
            int ends = report_transfers(on_transfers);
            status = ends ? ends : status;
        }
        if (status == 0)
            status = PyErr_CheckSignals();
    }
    for (unsigned i = 0; i < self->count; i++)
        self->machines[i]->running = self->machines[i]->paused = false;
    return status < 0 ? NULL : PyBool_FromLong(status);
}

/* ---- States and the log ---- */

static PyObject *save(Cable *self, PyObject *Py_UNUSED(unused)) {
    int64_t fields[GBA_CABLE_FIELDS];
    if (!all_pass(self, machine_access))
        return NULL;
    gba_cable_save(self->cable, fields);
    return PyBytes_FromStringAndSize((const char *)fields, sizeof fields);
}

static bool read_fields(const char *data, Py_ssize_t size, unsigned count, int64_t *fields) {
    if (size != GBA_CABLE_FIELDS * sizeof *fields || count > GBA_CABLE_PLUGS)
        return false;
    memcpy(fields, data, (size_t)size);
    return gba_cable_check(fields, count);
}

static PyObject *load(Cable *self, PyObject *args) {
    const char *data;
    Py_ssize_t size;
    int64_t fields[GBA_CABLE_FIELDS];
    if (!PyArg_ParseTuple(args, "y#", &data, &size) || !all_pass(self, machine_idle))
        return NULL;
    if (!read_fields(data, size, self->count, fields))
        return PyErr_Format(PyExc_ValueError, "these are not the fields of a cable");
    gba_cable_load(self->cable, fields);
    return none();
}

static PyObject *check(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *data;
    Py_ssize_t size;
    unsigned count;
    int64_t fields[GBA_CABLE_FIELDS];
    if (!PyArg_ParseTuple(args, "y#I", &data, &size, &count))
        return NULL;
    return PyBool_FromLong(read_fields(data, size, count, fields));
}

static PyObject *transfer(Cable *self, PyObject *args) {
    unsigned long long number;
    if (!PyArg_ParseTuple(args, "K", &number) || !all_pass(self, machine_peek))
        return NULL;
    const GbaTransfer *t = gba_cable_transfer(self->cable, number);
    if (!t)
        return none();
    return Py_BuildValue("KKIii(IIII)iii", (unsigned long long)t->frame,
                         (unsigned long long)t->cycle, t->duration, t->mode, t->starter, t->sent[0],
                         t->sent[1], t->sent[2], t->sent[3], t->senders, t->receivers, t->error);
}

#define COUNTER(name)                                                                              \
    static PyObject *get_##name(Cable *self, void *Py_UNUSED(closure)) {                           \
        bool plugged = all_pass(self, machine_peek);                                               \
        return plugged ? PyLong_FromUnsignedLongLong(gba_cable_##name(self->cable)) : NULL;        \
    }
COUNTER(frame_count)
COUNTER(transfer_count)
COUNTER(progress)

static PyObject *get_position(Machine *self, void *Py_UNUSED(closure)) {
    int position = self->gba ? gba_cable_position(self->gba) : -1;
    return position < 0 ? none() : PyLong_FromLong(position);
}

static PyMethodDef cable_methods[] = {
    {"run", METHOD(run_method), METH_VARARGS,
     "Run for frames or cycles, as host/link.h says. True if a watch, or the function that hears "
     "of transfers, ended the run."},
    {"pull", METHOD(pull), METH_NOARGS, "Let the machines go on alone."},
    {"save", METHOD(save), METH_NOARGS, "Return the cable's part of a state."},
    {"load", METHOD(load), METH_VARARGS, "Take on such a part, once the machines have theirs."},
    {"transfer", METHOD(transfer), METH_VARARGS, "Return a transfer's fields, if it is kept."},
    {0},
};

static PyGetSetDef cable_properties[] = {
    {"frame_count", (getter)get_frame_count, NULL, "The link's frames so far.", NULL},
    {"transfer_count", (getter)get_transfer_count, NULL, "How many have begun.", NULL},
    {"progress", (getter)get_progress, NULL, "The cycles of all machines together.", NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "The compiled half of Link."}, {Py_tp_new, (void *)cable_new},
    {Py_tp_dealloc, (void *)cable_dealloc},    {Py_tp_traverse, (void *)cable_traverse},
    {Py_tp_clear, (void *)cable_clear},        {Py_tp_methods, cable_methods},
    {Py_tp_getset, cable_properties},          {0},
};

static PyType_Spec spec = {"gbaemu._core.Cable", sizeof(Cable), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, slots};

static PyGetSetDef properties[] = {
    {"_link_position", (getter)get_position, NULL, "Its index in its Link, or None.", NULL},
    {0},
};

static PyMethodDef functions[] = {
    {"check_cable", check, METH_VARARGS, "Whether bytes are the state of a cable of n machines."},
    {0},
};

static int setup(PyObject *module) {
    if (PyModule_AddIntConstant(module, "TRANSFER_LIMIT", GBA_TRANSFER_LIMIT) < 0)
        return -1;
    return module_add_type(module, &spec, NULL);
}

const Part link_part = {.properties = properties, .functions = functions, .setup = setup};
