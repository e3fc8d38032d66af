/* Crew: the threads of a Batch, and the call that takes all its members through a job.
 *
 * The threads work in rounds. Between two, this thread holds the GIL to run callbacks and to look
 * for Ctrl-C, which therefore finds all members at the same frame. */
#include "python/changes.h"

#include <stdlib.h>
#include <string.h>

#include "host/clock.h"
#include "host/job.h"
#include "host/pool.h"
#include "python/watch.h"

enum {
    THREAD_LIMIT = 1024,
    /* A member runs several frames in a row, while its memory is in the cache. */
    FIRST_ROUND_FRAMES = 2048, /* for each thread */
    FIRST_STRIDE_LIMIT = 16,
    STRIDE_LIMIT = 256,
};

typedef struct {
    PyObject ob_base;
    Module *module;
    Pool *pool;
    unsigned threads;
    bool busy;
} Crew;

/* One call of Crew.run. The arrays have an entry for each machine of the batch. */
typedef struct {
    PyObject *machines;
    Py_buffer frames, inputs, variables, values, hits, pictures, tiles;
    PictureFormat picture;
    long long drawn;
    Job job;
    /* The machines that take part. */
    size_t count;
    Member *members;
    Py_ssize_t *indices;
} Call;

static Machine *machine_of(const Call *call, size_t member) {
    return (Machine *)PyTuple_GetItem(call->machines, call->indices[member]);
}

static int refuse(const char *message) {
    PyErr_SetString(PyExc_ValueError, message);
    return -1;
}

/* ---- Setting up ---- */

static int take_buffer(PyObject *array, Py_buffer *buffer, int flags) {
    return array == Py_None ? 0 : PyObject_GetBuffer(array, buffer, flags);
}

/* A machine's share of an array, or NULL if that is absent or empty. */
static void *row_of(const Call *call, const Py_buffer *array, Py_ssize_t index) {
    Py_ssize_t size = array->len / PyTuple_Size(call->machines);
    return size ? (char *)array->buf + index * size : NULL;
}

static int describe_job(Call *call, Py_ssize_t rows) {
    size_t machines = (size_t)PyTuple_Size(call->machines);
    if (!machines || rows < 1 || rows > INT32_MAX || call->drawn < 0)
        return refuse("a job needs machines, 1 row or more, and 0 or more drawn frames");
    Job *job = &call->job;
    *job = (Job){
        .format = call->picture.format,
        .width = call->picture.width,
        .height = call->picture.height,
        .variables = call->variables.buf,
        .variable_count = (size_t)call->variables.len / sizeof(Variable),
        .row_count = (size_t)rows,
    };
    for (size_t i = 0; i < job->variable_count; i++) {
        if (job->variables[i].pointer_count > POINTER_LIMIT)
            return refuse("a variable has too many pointers");
        job->row_size += job->variables[i].size;
    }
    size_t all_rows = machines * job->row_count;
    bool fits =
        (size_t)call->frames.len == machines * sizeof(int64_t) &&
        (size_t)call->inputs.len % (machines * sizeof(uint16_t)) == 0 &&
        (size_t)call->values.len / all_rows == job->row_size &&
        (!call->tiles.obj || (size_t)call->tiles.len ==
                                 machines * GBA_LAYER_SPRITES * GBA_GRID_CELLS * sizeof(int16_t)) &&
        (!call->hits.obj || (size_t)call->hits.len == all_rows * sizeof(uint32_t));
    return fits ? 0 : refuse("the arrays of a job do not fit its machines and rows");
}

static Member describe_member(const Call *call, Machine *machine, Py_ssize_t index,
                              int64_t frames) {
    return (Member){
        .run = {.frames = frames,
                .drawn = call->drawn,
                .inputs = row_of(call, &call->inputs, index),
                .input_count =
                    (size_t)(call->inputs.len / PyTuple_Size(call->machines)) / sizeof(uint16_t)},
        .picture = row_of(call, &call->pictures, index),
        .values = row_of(call, &call->values, index),
        .hits = row_of(call, &call->hits, index),
        .tiles = row_of(call, &call->tiles, index),
        .watches = machine->storage->tripwires,
        .watch_count = machine->storage->tripwire_count,
    };
}

/* Marks the machines as running. Those with a negative number of frames take no part. */
static int enlist(Crew *crew, Call *call) {
    Py_ssize_t machines = PyTuple_Size(call->machines);
    call->members = calloc((size_t)machines, sizeof *call->members);
    call->indices = calloc((size_t)machines, sizeof *call->indices);
    if (!call->members || !call->indices) {
        PyErr_NoMemory();
        return -1;
    }
    for (Py_ssize_t i = 0; i < machines; i++) {
        int64_t frames = ((const int64_t *)call->frames.buf)[i];
        PyObject *item = PyTuple_GetItem(call->machines, i);
        if (frames < 0)
            continue;
        if (!PyObject_TypeCheck(item, (PyTypeObject *)crew->module->machine_type))
            return wrong_type("a member must be a GBA", item);
        Machine *machine = (Machine *)item;
        if (!machine_idle(machine) || watches_follow(machine) < 0)
            return -1;
        machine->running = true;
        machine->runner = PyThread_get_thread_ident();
        call->indices[call->count] = i;
        Member *member = &call->members[call->count++];
        *member = describe_member(call, machine, i, frames);
        if (member->hits)
            memset(member->hits, 0, call->job.row_count * sizeof *member->hits);
        for (unsigned n = 0; member->hits && n < member->watch_count; n++)
            gba_watch_clear(member->watches[n]);
    }
    return 0;
}

static void dismiss(Call *call) {
    for (size_t i = 0; i < call->count; i++) {
        machine_of(call, i)->running = false;
        member_release(&call->members[i]);
    }
    free(call->members);
    free(call->indices);
    Py_buffer *buffers[] = {&call->frames, &call->inputs,   &call->variables, &call->values,
                            &call->hits,   &call->pictures, &call->tiles};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        PyBuffer_Release(buffers[i]);
}

/* ---- Running ---- */

static void advance(void *context, size_t index) {
    Call *call = context;
    member_advance(&call->job, &call->members[index]);
}

static void set_paused(Call *call, bool paused) {
    for (size_t i = 0; i < call->count; i++)
        machine_of(call, i)->paused = paused;
}

static int run_round(Crew *crew, Call *call) {
    bool heavy = false;
    int status = 0;
    set_paused(call, true);
    for (size_t i = 0; status == 0 && i < call->count; i++) {
        Member *member = &call->members[i];
        status = machine_prepare_run(machine_of(call, i), &member->run);
        heavy |= !run_is_over(&member->run) || member->picture;
    }
    set_paused(call, false);
    if (status < 0)
        return -1;
    Pool *no_pool = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    if (heavy && call->count > 1)
        pool_run(&crew->pool, crew->threads, call->count, advance, call);
    else
        pool_run(&no_pool, 1, call->count, advance, call);
    PyEval_RestoreThread(thread);
    for (size_t i = 0; i < call->count; i++)
        if (call->members[i].run.frames) /* before another member's callback can look at it */
            changes_forget_views(machine_of(call, i));
    return 0;
}

/* Every member's calls are made, so that no recording misses a frame because of another member's
 * exception. The first exception is the one raised. */
static int call_python(Call *call) {
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    set_paused(call, true);
    for (size_t i = 0; i < call->count; i++) {
        Member *member = &call->members[i];
        int status = member->run.frames ? machine_attend(machine_of(call, i), member->run.due) : 0;
        member->run.arrived |= status > 0; /* a wait has ended, for this member alone */
        if (status < 0) {
            if (type)
                PyErr_Clear();
            else
                PyErr_Fetch(&type, &error, &traceback);
        }
        member->run.due = 0;
    }
    set_paused(call, false);
    PyErr_Restore(type, error, traceback);
    return type ? -1 : 0;
}

static int check_signals(Call *call) {
    set_paused(call, true);
    int status = PyErr_CheckSignals();
    set_paused(call, false);
    return status;
}

static bool all_finished(const Call *call, int64_t or_at_frame) {
    for (size_t i = 0; i < call->count; i++)
        if (!call->members[i].finished &&
            (call->members[i].run.done < or_at_frame || run_is_over(&call->members[i].run)))
            return false;
    return true;
}

static int run_rounds(Crew *crew, Call *call) {
    int64_t stride = 1 + (int64_t)(FIRST_ROUND_FRAMES * crew->threads / (call->count + 1));
    stride = stride < FIRST_STRIDE_LIMIT ? stride : FIRST_STRIDE_LIMIT;
    while (!all_finished(call, INT64_MAX)) {
        Stopwatch stopwatch = {0};
        stopwatch_read(&stopwatch);
        call->job.pause_at += stride;
        do {
            if (run_round(crew, call) < 0 || call_python(call) < 0)
                return -1;
        } while (!all_finished(call, call->job.pause_at));
        if (check_signals(call) < 0)
            return -1;
        int64_t took = stopwatch_read(&stopwatch);
        if (took < SIGNAL_MICROSECONDS && stride < STRIDE_LIMIT)
            stride *= 2;
        else if (took > 4 * SIGNAL_MICROSECONDS && stride > FIRST_STRIDE_LIMIT)
            stride /= 2;
    }
    return 0;
}

static int report_faults(Crew *crew, const Call *call, bool strict) {
    for (size_t i = 0; i < call->count; i++) {
        const Member *member = &call->members[i];
        if (member->no_memory) {
            PyErr_NoMemory();
        } else if (member->no_picture) {
            PyErr_Format(crew->module->NoFrameError,
                         "the last frame of member %zd was not drawn in full: run a whole frame "
                         "with render=True, as step() does from a frame's end",
                         call->indices[i]);
        } else if (strict && member->unmapped) {
            char address[16];
            PyOS_snprintf(address, sizeof address, "0x%08X", (unsigned)member->unmapped_address);
            PyErr_Format(crew->module->AddressError,
                         "in member %zd, the access at %s is behind a null pointer, is unmapped or "
                         "crosses a region's end",
                         call->indices[i], address);
        } else {
            continue;
        }
        return -1;
    }
    return 0;
}

static int perform(Crew *crew, Call *call, bool strict) {
    if (crew->busy) {
        PyErr_SetString(crew->module->BusyError,
                        "this Batch is running, in another thread or in the caller of this "
                        "callback: wait for that call to return");
        return -1;
    }
    crew->busy = true;
    bool failed = enlist(crew, call) < 0 || run_rounds(crew, call) < 0 ||
                  report_faults(crew, call, strict) < 0;
    crew->busy = false;
    return failed ? -1 : 0;
}

static PyObject *crew_run(Crew *self, PyObject *args, PyObject *keywords) {
    static char *names[] = {"machines",  "frames", "inputs", "drawn", "format", "size",  "out",
                            "variables", "values", "hits",   "rows",  "strict", "tiles", NULL};
    Call call = {0};
    PyObject *frames, *inputs = Py_None, *variables = Py_None, *values = Py_None, *hits = Py_None,
                      *tiles = Py_None;
    PyObject *format = NULL, *size = NULL, *out = NULL, *pictures = NULL;
    int strict = false;
    Py_ssize_t rows = 1;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O!O|$OLOOOOOOnpO", names, &PyTuple_Type,
                                     &call.machines, &frames, &inputs, &call.drawn, &format, &size,
                                     &out, &variables, &values, &hits, &rows, &strict, &tiles) ||
        parse_picture_format(format, size, &call.picture) < 0)
        return NULL;
    pictures = format ? picture_array(self->module, out, &call.picture, PyTuple_Size(call.machines),
                                      &call.pictures)
                      : none();
    bool failed = !pictures || PyObject_GetBuffer(frames, &call.frames, PyBUF_SIMPLE) < 0 ||
                  take_buffer(inputs, &call.inputs, PyBUF_SIMPLE) < 0 ||
                  take_buffer(variables, &call.variables, PyBUF_SIMPLE) < 0 ||
                  take_buffer(values, &call.values, PyBUF_WRITABLE) < 0 ||
                  take_buffer(hits, &call.hits, PyBUF_WRITABLE) < 0 ||
                  take_buffer(tiles, &call.tiles, PyBUF_WRITABLE) < 0 ||
                  describe_job(&call, rows) < 0 || perform(self, &call, strict) < 0;
    dismiss(&call);
    if (failed)
        Py_CLEAR(pictures);
    return pictures;
}

/* ---- The type ---- */

static PyObject *crew_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    static char *names[] = {"threads", NULL};
    PyObject *number;
    int64_t threads = 1;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O", names, &number) ||
        parse_integer(number, "threads", 1, THREAD_LIMIT, &threads) < 0)
        return NULL;
    Crew *self = object_new((PyObject *)type);
    if (self) {
        self->module = module_of_type(type);
        self->threads = (unsigned)threads;
    }
    return (PyObject *)self;
}

static void crew_dealloc(Crew *self) {
    pool_free(self->pool);
    object_free(self);
}

static PyMethodDef crew_methods[] = {
    {"run", METHOD(crew_run), METH_VARARGS | METH_KEYWORDS, "See Batch._run."},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Native threads, which start at first need and end with this object."},
    {Py_tp_new, (void *)crew_new},
    {Py_tp_dealloc, (void *)crew_dealloc},
    {Py_tp_methods, crew_methods},
    {0},
};

static PyType_Spec spec = {"gbaemu._core.Crew", sizeof(Crew), 0, Py_TPFLAGS_DEFAULT, slots};

static int setup(PyObject *module) {
    if (PyModule_AddIntMacro(module, POINTER_LIMIT) < 0 ||
        PyModule_AddIntMacro(module, THREAD_LIMIT) < 0)
        return -1;
    return module_add_type(module, &spec, NULL);
}

const Part batch_part = {.setup = setup};
