/* What the files of the extension share. They are the only users of Python.h.
 *
 * Functions that return int give -1 with an exception set, and those that return a pointer NULL. */
#ifndef PYTHON_BINDING_H
#define PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "gba/following.h"
#include "host/run.h"

/* ---- The module (module.c) ---- */

/* Nothing but object pointers, so that the garbage collector can treat it as an array. */
typedef struct {
    /* The extension's own types. */
    PyObject *image_type, *storage_type, *span_type, *machine_type, *accessor_type;
    PyObject *memory_base_type, *snapshot_type, *watch_type, *event_base_type;
    /* What the package hands over in `bind`. */
    PyObject *AddressError, *BusyError, *NoFrameError, *StateError;
    PyObject *Button, *Memory, *State, *parse_buttons, *new_array;
    /* Button(mask), made on first use. */
    PyObject *buttons[GBA_ALL_BUTTONS + 1];
} Module;

/* What one file adds to the extension. Any member may be NULL. module.c lists the parts. */
typedef struct {
    PyMethodDef *methods;           /* of Machine */
    PyGetSetDef *properties;        /* of Machine */
    PyMethodDef *functions;         /* of the module */
    int (*setup)(PyObject *module); /* adds types and constants */
} Part;

/* Creates a type, adds it to the module and stores a reference in `*slot`, unless that is NULL. */
int module_add_type(PyObject *module, PyType_Spec *spec, PyObject **slot);
/* The state of the module that defined `type` or one of its bases. */
Module *module_of_type(PyTypeObject *type);
/* An instance with all fields zero. */
void *object_new(PyObject *type);
/* The last step of a heap type's tp_dealloc. */
void object_free(void *object);

/* Method tables hold every calling convention under one pointer type. */
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* Py_RETURN_NONE from the headers of 3.12 and later takes no reference, which 3.11 needs. */
static inline PyObject *none(void) {
    return Py_NewRef(Py_None);
}

/* `value` may be NULL. The old object goes last, since freeing it can run any code. */
static inline void replace_reference(PyObject **slot, PyObject *value) {
    PyObject *old = *slot;
    *slot = Py_XNewRef(value);
    Py_XDECREF(old);
}

/* ---- Arguments (arguments.c) ---- */

enum { MAX_PARAMETERS = 6 };

typedef struct {
    const char *function;
    int required, positional; /* how many of the first parameters must, and may, come by position */
    const char *names[MAX_PARAMETERS];
} Signature;

/* For METH_FASTCALL | METH_KEYWORDS. `values` must start as NULLs; those that were given become
 * borrowed references. */
int parse_arguments(const Signature *signature, PyObject *const *args, Py_ssize_t count,
                    PyObject *keywords, PyObject **values);
/* A TypeError for what is no integer, and a ValueError outside the range; both name `name`.
 * A NULL `object` leaves `*value` at its default. */
int parse_integer(PyObject *object, const char *name, int64_t low, int64_t high, int64_t *value);
int parse_flag(PyObject *object, bool *value);
/* Raises a TypeError: "`what`, not <the object's type>". */
int wrong_type(const char *what, PyObject *object);
/* For setters: refuses `del`. */
int require_value(PyObject *value);

/* ---- Memory that Python can hold on to (storage.c) ---- */

/* An immutable ROM or BIOS. */
typedef struct {
    PyObject ob_base;
    GbaImage *image;
} Image;

enum { TRIPWIRE_LIMIT = 32 };

/* Owns a core machine. Views refer to this and not to the Machine: NumPy's arrays are invisible to
 * the garbage collector, so a cycle through one would never be freed. */
typedef struct {
    PyObject ob_base;
    Gba *gba;
    Image *rom, *bios;
    Image *unpatched;  /* `rom` as it was loaded */
    PyObject *patches; /* NULL, or the records of how the two differ (patches.c) */
    Py_ssize_t writable_spans;
    bool written; /* the host may have written memory since the core last looked */
    GbaWatch *tripwires[TRIPWIRE_LIMIT]; /* whose hits a batch reports */
    unsigned tripwire_count;
    GbaFollower *followers; /* of the watches and tripwires that lie behind pointers */
} Storage;

Storage *storage_new(Module *module, Image *rom, Image *bios, bool multiboot);
void storage_drop_tripwires(Storage *storage);
void storage_set_bios(Storage *storage, Image *bios);
/* Whether gba_notice_host_writes is due, which the caller must then see to. */
bool storage_take_written(Storage *storage);
/* A buffer of `size` bytes at `data`, which `owner` keeps alive. It is writable if that is a
 * Storage. */
PyObject *span_new(Module *module, PyObject *owner, const uint8_t *data, size_t size);

/* ---- The machine (machine.c) ---- */

typedef struct Machine Machine;

/* The base class of gbaemu.GBA. */
struct Machine {
    PyObject ob_base;
    Module *module;
    Storage *storage; /* NULL until __init__ has run */
    Gba *gba;         /* the storage's */
    Image *boot_bios; /* the constructor's; a state may have brought another */
    bool multiboot, closed;

    bool running;         /* a run has begun and not returned */
    bool paused;          /* ... and is calling Python */
    unsigned long runner; /* its thread */

    PyObject *watches;      /* NULL, or the set of those that are armed (watch.c) */
    uint64_t log_forwarded; /* how many lines have gone to `logging` */

    PyObject *hook;          /* NULL, or the callable of machine_notify */
    bool was_changed;        /* the hook has heard of a change since the guest last ran */
    bool render_all;         /* every frame is drawn, whatever a run asks for */
    int recorders;           /* while there are any, every frame is recorded (frame.c) */
    bool capturing;          /* capture() has yet to take the recording */
    PyObject *last_state;    /* the next snapshot shares its unchanged pages with this one */
    PyObject *rom_sha1;      /* NULL until a state needs it */
    PyObject *save_ancestry; /* NULL, or a tuple of bytes (gbaemu/_cartridge/save_files.py) */

    uint8_t *memory_copy; /* for finding what views write (changes.h) */
    size_t memory_copy_size;
    bool memory_copy_is_current;
};

/* Every method starts with one of these three guards, after it has converted its arguments: a
 * conversion can run Python code, and so let another thread begin a run. */

/* For reading what cannot do harm even during another thread's run, or after close. */
Gba *machine_peek(Machine *self);
/* For reading and writing: no run is in progress, or this is one of its callbacks. */
Gba *machine_access(Machine *self);
/* For running, loading and closing: no run is in progress. */
Gba *machine_idle(Machine *self);

/* Calls the hook, if there is one, with an event of gbaemu/_machine/observers.py and its detail, or
 * None. The host's changes go through changes.h. */
int machine_notify(Machine *self, const char *event, PyObject *detail);

/* ---- Patches (patches.c) ---- */

/* Makes the ROM the loaded one with just these patches: bytes, or NULL for none. */
int machine_set_patches(Machine *self, PyObject *patches);

/* ---- Recorded frames (frame.c) ---- */

/* Drops the recording of the last frame, and begins that of the next if the machine has recorders.
 */
int machine_renew_recording(Machine *self);

/* ---- Pictures (screen.c) ---- */

typedef struct {
    GbaFormat format;
    unsigned width, height;
} PictureFormat;

/* The `format` and `size` arguments of screen(), either of which may be NULL. */
int parse_picture_format(PyObject *format, PyObject *size, PictureFormat *picture);
/* Checks `out`, or makes an array if that is NULL or None, and returns it with its buffer taken.
 * A `count` of 0 or more adds a first axis. */
PyObject *picture_array(Module *module, PyObject *out, const PictureFormat *picture,
                        Py_ssize_t count, Py_buffer *buffer);

/* ---- States (state.c) ---- */

/* The base class of gbaemu.State. */
typedef struct {
    PyObject ob_base;
    GbaSnapshot *snapshot;
    PyObject *rom_sha1;
    PyObject *bios; /* an Image, or the hash of a user's own if the state came from a file */
    PyObject *save_ancestry; /* as the machine had it */
    PyObject *patches;       /* likewise */
    uint64_t frame_count;
} Snapshot;

/* ---- Tracers (tracers.c) ---- */

/* Frees the tables, and returns a tuple of their bytes. Unless they `are_whole`, memory ran out. */
PyObject *take_tables(GbaTable *tables, Py_ssize_t count, bool are_whole);

/* ---- Running (run.c) ---- */

/* The limit of frames and instructions: far more than anyone can wait for. */
#define MAX_COUNT ((int64_t)1 << 40)

typedef enum { RUN_FAILED = -1, RUN_OVER, RUN_WATCH_ENDED } RunResult;

/* Takes the machine_idle guard, releases the GIL, and retakes it for watches and signals. */
RunResult machine_run(Machine *self, Run *run);
/* With the machine paused, tells a run what Python may have changed since it last advanced. */
int machine_prepare_run(Machine *self, Run *run);
/* With the machine paused, makes the calls to Python that are `due` (DUE_*): -1 on an exception,
 * 1 to end the run. */
int machine_attend(Machine *self, unsigned due);

#endif
