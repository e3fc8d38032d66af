/* Running one machine. The core runs without the GIL, in slices that end whenever Python is needed.
 */
#include "python/binding.h"

#include "gba/link.h"
#include "host/clock.h"
#include "python/changes.h"
#include "python/watch.h"

/* Python gets the log's new lines, and a look for Ctrl-C, at the end of a frame. */
static void run_slice(Run *run) {
    uint64_t printed = gba_log_count(run->gba);
    Stopwatch stopwatch = {0};
    while (run_advance(run) && !run->due && !run_is_over(run) &&
           gba_log_count(run->gba) == printed && stopwatch_read(&stopwatch) <= SIGNAL_MICROSECONDS)
        continue;
}

int machine_prepare_run(Machine *self, Run *run) {
    if (!run->linked && !run_is_over(run) && gba_cable_position(self->gba) >= 0) {
        PyErr_SetString(self->module->BusyError,
                        "this GBA is part of a Link, and cannot run alone: call the link's step() "
                        "or run_until(), pull the cable with its close(), or work on a copy()");
        return -1;
    }
    if (!run_is_over(run) && changes_resume(self) < 0)
        return -1;
    run->gba = self->gba;
    run->host_wrote |= !run_is_over(run) && storage_take_written(self->storage);
    run->hooked = self->hook;
    run->draw_all = self->render_all;
    return 0;
}

int machine_attend(Machine *self, unsigned due) {
    changes_forget_views(self); /* the guest has written memory since */
    if (changes_watch_views(self) < 0)
        return -1;
    if (due & DUE_BUTTONS && machine_notify(self, "buttons", NULL) < 0)
        return -1;
    if (due & DUE_FRAME) {
        int status = machine_notify(self, "frame", NULL);
        if ((self->recorders && machine_renew_recording(self) < 0) || status < 0)
            return -1;
    }
    return log_forward(self) < 0 ? -1 : watches_deliver(self);
}

RunResult machine_run(Machine *self, Run *run) {
    if (!machine_idle(self))
        return RUN_FAILED;
    self->running = true;
    self->runner = PyThread_get_thread_ident();
    /* A callback that raised may have left hits of the same instruction undelivered. */
    self->paused = true;
    int status = watches_deliver(self);
    while (status == 0 && !run_is_over(run)) {
        if ((status = machine_prepare_run(self, run)) < 0)
            break;
        self->paused = false;
        PyThreadState *thread = PyEval_SaveThread();
        run_slice(run);
        PyEval_RestoreThread(thread);
        self->paused = true;
        status = machine_attend(self, run->due);
        run->due = 0;
        if (status == 0)
            status = PyErr_CheckSignals();
    }
    self->running = self->paused = false;
    return status < 0 ? RUN_FAILED : status ? RUN_WATCH_ENDED : RUN_OVER;
}

static PyObject *step(Machine *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    static const Signature signature = {"step", 0, 1, {"frames", "render"}};
    PyObject *values[2] = {0};
    Run run = {.frames = 1};
    bool render = true;
    if (parse_arguments(&signature, args, count, keywords, values) < 0 ||
        parse_integer(values[0], "frames", 0, MAX_COUNT, &run.frames) < 0 ||
        parse_flag(values[1], &render) < 0)
        return NULL;
    run.drawn = render;
    return machine_run(self, &run) == RUN_FAILED ? NULL : none();
}

static PyObject *run_method(Machine *self, PyObject *args, PyObject *keywords) {
    static char *names[] = {"frames", "draw", "until", "instructions", NULL};
    long long frames, instructions = 0;
    unsigned long long until = 0;
    int draw;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "Lp|$KL", names, &frames, &draw, &until,
                                     &instructions))
        return NULL;
    Run run = {
        .frames = frames, .until = until, .instructions = instructions, .drawn = draw ? frames : 0};
    RunResult result = machine_run(self, &run);
    return result == RUN_FAILED ? NULL : PyBool_FromLong(result == RUN_WATCH_ENDED || run.arrived);
}

static PyObject *play(Machine *self, PyObject *args) {
    Py_buffer masks;
    int render;
    if (!PyArg_ParseTuple(args, "y*p", &masks, &render))
        return NULL;
    size_t count = (size_t)masks.len / sizeof(uint16_t);
    Run run = {
        .frames = (int64_t)count, .drawn = render, .inputs = masks.buf, .input_count = count};
    RunResult result = machine_run(self, &run);
    PyBuffer_Release(&masks);
    return result == RUN_FAILED ? NULL : none();
}

static PyMethodDef methods[] = {
    {"step", METHOD(step), METH_FASTCALL | METH_KEYWORDS,
     "step($self, /, frames=1, *, render=True)\n--\n\n"
     "Run until `frames` frames have ended; a frame ends where line 160 begins.\n\n"
     "Only the last frame is drawn, and with `render=False` none. Other threads run meanwhile,\n"
     "and Ctrl-C stops at a frame's end."},
    {"_run", METHOD(run_method), METH_VARARGS | METH_KEYWORDS,
     "Run to a watch that ends runs, to the cycle `until`, or for `instructions`. False if "
     "`frames`\n"
     "frames end first, or pass without an instruction."},
    {"_play", METHOD(play), METH_VARARGS, "Run one frame for each mask of a uint16 array."},
    {0},
};

static int setup(PyObject *module) {
    PyObject *max_count = PyLong_FromLongLong(MAX_COUNT);
    int status = PyModule_AddObjectRef(module, "MAX_COUNT", max_count);
    Py_XDECREF(max_count);
    return status;
}

const Part run_part = {.methods = methods, .setup = setup};
