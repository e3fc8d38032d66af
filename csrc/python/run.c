/* The run loop. The core runs without the GIL, in slices that end whenever Python is needed. */
#include "python/binding.h"

#include "batch/clock.h"
#include "batch/job.h"
#include "python/watch.h"

/* What a run carries from slice to slice. */
typedef struct {
    Run *run;
    bool input_applied;  /* this frame's entry of `inputs` */
    bool in_instruction; /* gba_run_instruction has to be resumed */
    unsigned due;        /* DUE_*: what the last slice left for Python */
} Progress;

static bool finished(const Run *run, bool by_instruction) {
    return run->frames == 0 || (by_instruction && run->instructions == 0);
}

/* Runs without the GIL. When `hooked`, it returns at each frame and change of buttons. */
static void run_slice(Gba *gba, Progress *progress, Drawing drawing, bool hooked) {
    Run *run = progress->run;
    bool by_instruction = run->instructions > 0;
    uint64_t printed = gba_log_count(gba);
    Stopwatch stopwatch = {0};
    for (;;) {
        if (run->inputs && !progress->input_applied) {
            unsigned buttons = *run->inputs++ & GBA_ALL_BUTTONS;
            progress->input_applied = true;
            if (buttons != gba_buttons(gba)) {
                gba_set_buttons(gba, buttons);
                if (hooked) {
                    progress->due = DUE_BUTTONS;
                    return;
                }
            }
        }
        bool render = drawing == DRAW_ALL || (drawing == DRAW_LAST && run->frames == 1);
        unsigned stops;
        if (by_instruction) {
            stops = gba_run_instruction(gba, render, progress->in_instruction);
            progress->in_instruction = !(stops & GBA_STOP_INSTRUCTION);
            run->instructions -= !progress->in_instruction;
        } else {
            stops = gba_run_frame(gba, render);
        }
        progress->due = stops & GBA_STOP_WATCH ? DUE_WATCH : 0;
        if (stops & GBA_STOP_FRAME) {
            run->frames--;
            progress->input_applied = false;
            progress->due |= hooked ? DUE_FRAME : 0;
        }
        if (stops & GBA_STOP_INSTRUCTION)
            run->frames = run->patience;
        if (progress->due || gba_log_count(gba) != printed || finished(run, by_instruction))
            return;
        if (stops & GBA_STOP_FRAME && stopwatch_read(&stopwatch) > SIGNAL_MICROSECONDS)
            return;
    }
}

int machine_attend(Machine *self, unsigned due) {
    if (due & DUE_BUTTONS && machine_notify(self, "buttons", NULL) < 0)
        return -1;
    if (due & DUE_FRAME && machine_notify(self, "frame", NULL) < 0)
        return -1;
    return log_forward(self) < 0 ? -1 : watches_deliver(self);
}

RunResult machine_run(Machine *self, Run *run) {
    Gba *gba = machine_idle(self);
    if (!gba)
        return RUN_FAILED;
    self->running = true;
    self->runner = PyThread_get_thread_ident();
    bool by_instruction = run->instructions > 0;
    Progress progress = {.run = run};
    /* A callback that raised may have left hits of the same instruction undelivered. */
    self->paused = true;
    int status = watches_deliver(self);
    self->paused = false;
    while (status == 0 && !finished(run, by_instruction)) {
        bool written = storage_take_written(self->storage);
        bool hooked = self->hook;
        Drawing drawing = self->render_all ? DRAW_ALL : run->drawing;
        PyThreadState *thread = PyEval_SaveThread();
        if (written)
            gba_notice_host_writes(gba);
        run_slice(gba, &progress, drawing, hooked);
        PyEval_RestoreThread(thread);
        self->paused = true;
        status = machine_attend(self, progress.due);
        if (status == 0)
            status = PyErr_CheckSignals();
        self->paused = false;
    }
    self->running = false;
    if (status)
        return status < 0 ? RUN_FAILED : RUN_WATCH_ENDED;
    return by_instruction && run->instructions == 0 ? RUN_INSTRUCTIONS_DONE : RUN_FRAMES_DONE;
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
    run.drawing = render ? DRAW_LAST : DRAW_NONE;
    return machine_run(self, &run) == RUN_FAILED ? NULL : none();
}

static PyObject *run_method(Machine *self, PyObject *const *args, Py_ssize_t count,
                            PyObject *keywords) {
    static const Signature signature = {"_run", 2, 2, {"frames", "drawing"}};
    PyObject *values[2] = {0};
    Run run = {0};
    int64_t drawing = DRAW_NONE;
    if (parse_arguments(&signature, args, count, keywords, values) < 0 ||
        parse_integer(values[0], "frames", 0, MAX_COUNT, &run.frames) < 0 ||
        parse_integer(values[1], "drawing", DRAW_NONE, DRAW_ALL, &drawing) < 0)
        return NULL;
    run.drawing = (Drawing)drawing;
    RunResult result = machine_run(self, &run);
    return result == RUN_FAILED ? NULL : PyLong_FromLong(result);
}

static PyObject *run_instructions(Machine *self, PyObject *args) {
    long long count, max_frames;
    if (!PyArg_ParseTuple(args, "LL", &count, &max_frames))
        return NULL;
    /* Even with no patience at all, a CPU that is awake must get to execute. */
    int64_t patience = max_frames > 0 ? max_frames : 1;
    Run run = {.frames = count > 0 ? patience : 0,
               .instructions = count,
               .patience = patience,
               .drawing = DRAW_ALL};
    if (machine_run(self, &run) == RUN_FAILED)
        return NULL;
    return PyBool_FromLong(run.instructions <= 0);
}

static PyObject *play(Machine *self, PyObject *args) {
    Py_buffer masks;
    int render;
    if (!PyArg_ParseTuple(args, "y*p", &masks, &render))
        return NULL;
    Run run = {
        .frames = masks.len / (Py_ssize_t)sizeof(uint16_t),
        .drawing = render ? DRAW_LAST : DRAW_NONE,
        .inputs = masks.buf,
    };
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
    {"_run", METHOD(run_method), METH_FASTCALL | METH_KEYWORDS,
     "Run `frames` frames with DRAW_*, and return why it ended: RUN_*."},
    {"_run_instructions", METHOD(run_instructions), METH_VARARGS,
     "Execute `count` instructions, or return False after `max_frames` frames without one."},
    {"_play", METHOD(play), METH_VARARGS, "Run one frame for each mask of a uint16 array."},
    {0},
};

static int setup(PyObject *module) {
    PyObject *max_count = PyLong_FromLongLong(MAX_COUNT);
    bool failed =
        PyModule_AddObjectRef(module, "MAX_COUNT", max_count) ||
        PyModule_AddIntMacro(module, DRAW_NONE) || PyModule_AddIntMacro(module, DRAW_LAST) ||
        PyModule_AddIntMacro(module, DRAW_ALL) || PyModule_AddIntMacro(module, RUN_FRAMES_DONE) ||
        PyModule_AddIntMacro(module, RUN_INSTRUCTIONS_DONE) ||
        PyModule_AddIntMacro(module, RUN_WATCH_ENDED);
    Py_XDECREF(max_count);
    return failed ? -1 : 0;
}

const Part run_part = {.methods = methods, .setup = setup};
