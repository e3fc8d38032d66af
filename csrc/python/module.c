/* The extension module gbaemu._core, put together from the parts that the other files define. */
#include "python/binding.h"

/* `machine` comes first, since the others add to its type. */
#define PARTS(X)                                                                                   \
    X(machine)                                                                                     \
    X(changes)                                                                                     \
    X(storage)                                                                                     \
    X(run)                                                                                         \
    X(audio)                                                                                       \
    X(frame)                                                                                       \
    X(frame_explain)                                                                               \
    X(screen)                                                                                      \
    X(tracers)                                                                                     \
    X(origins)                                                                                     \
    X(tripwires)                                                                                   \
    X(batch)                                                                                       \
    X(grid)                                                                                        \
    X(link)                                                                                        \
    X(state)                                                                                       \
    X(patches)                                                                                     \
    X(cart)                                                                                        \
    X(watch)                                                                                       \
    X(watch_event)                                                                                 \
    X(watch_guest)                                                                                 \
    X(memory)                                                                                      \
    X(registers)

#define X(name) extern const Part name##_part;
PARTS(X)
#undef X

static const Part *const parts[] = {
#define X(name) &name##_part,
    PARTS(X)
#undef X
};

static PyModuleDef definition;

void *object_new(PyObject *type) {
    return PyType_GenericAlloc((PyTypeObject *)type, 0);
}

void object_free(void *object) {
    PyTypeObject *type = Py_TYPE((PyObject *)object);
    freefunc release = (freefunc)PyType_GetSlot(type, Py_tp_free);
    release(object);
    Py_DECREF(type);
}

int module_add_type(PyObject *module, PyType_Spec *spec, PyObject **slot) {
    PyObject *type = PyType_FromModuleAndSpec(module, spec, NULL);
    if (!type)
        return -1;
    int status = PyModule_AddType(module, (PyTypeObject *)type);
    if (slot)
        *slot = Py_NewRef(type);
    Py_DECREF(type);
    return status;
}

/* PyType_GetModuleByDef is in the limited API only from 3.13. */
Module *module_of_type(PyTypeObject *type) {
    for (; type; type = PyType_GetSlot(type, Py_tp_base)) {
        PyObject *module = PyType_GetModule(type);
        if (module && PyModule_GetDef(module) == &definition)
            return PyModule_GetState(module);
        PyErr_Clear();
    }
    PyErr_SetString(PyExc_TypeError, "not a type of gbaemu");
    return NULL;
}

static PyObject *bind(PyObject *module, PyObject *args, PyObject *keywords) {
    static char *names[] = {"AddressError", "BusyError", "NoFrameError",  "StateError", "Button",
                            "Memory",       "State",     "parse_buttons", "new_array",  NULL};
    Module *state = PyModule_GetState(module);
    PyObject **slots[] = {&state->AddressError, &state->BusyError,     &state->NoFrameError,
                          &state->StateError,   &state->Button,        &state->Memory,
                          &state->State,        &state->parse_buttons, &state->new_array};
    PyObject *v[sizeof slots / sizeof *slots] = {0};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OOOOOOOOO", names, &v[0], &v[1], &v[2],
                                     &v[3], &v[4], &v[5], &v[6], &v[7], &v[8]))
        return NULL;
    for (size_t i = 0; names[i]; i++) {
        if (!v[i])
            continue;
        PyObject *old = *slots[i];
        *slots[i] = Py_NewRef(v[i]);
        Py_XDECREF(old);
    }
    return none();
}

/* Takes over the reference to `descriptor`. */
static int add_descriptor(PyObject *type, const char *name, PyObject *descriptor) {
    if (!descriptor)
        return -1;
    int status = PyObject_SetAttrString(type, name, descriptor);
    Py_DECREF(descriptor);
    return status;
}

static int add_part(PyObject *module, const Part *part) {
    if (part->setup && part->setup(module) < 0)
        return -1;
    if (part->functions && PyModule_AddFunctions(module, part->functions) < 0)
        return -1;
    PyObject *type = ((Module *)PyModule_GetState(module))->machine_type;
    for (PyMethodDef *m = part->methods; m && m->ml_name; m++)
        if (add_descriptor(type, m->ml_name, PyDescr_NewMethod((PyTypeObject *)type, m)) < 0)
            return -1;
    for (PyGetSetDef *p = part->properties; p && p->name; p++)
        if (add_descriptor(type, p->name, PyDescr_NewGetSet((PyTypeObject *)type, p)) < 0)
            return -1;
    return 0;
}

static int module_exec(PyObject *module) {
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (add_part(module, parts[i]) < 0)
            return -1;
    return 0;
}

enum { MODULE_OBJECTS = sizeof(Module) / sizeof(PyObject *) };

static int module_traverse(PyObject *module, visitproc visit, void *arg) {
    PyObject **objects = PyModule_GetState(module);
    for (size_t i = 0; i < MODULE_OBJECTS; i++)
        Py_VISIT(objects[i]);
    return 0;
}

static int module_clear(PyObject *module) {
    PyObject **objects = PyModule_GetState(module);
    for (size_t i = 0; i < MODULE_OBJECTS; i++)
        Py_CLEAR(objects[i]);
    return 0;
}

static void module_free(void *module) {
    module_clear(module);
}

static PyMethodDef functions[] = {
    {"bind", METHOD(bind), METH_VARARGS | METH_KEYWORDS,
     "Hand over the Python classes and functions that the extension uses."},
    {0},
};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)module_exec}, {0}};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "gbaemu._core",
    .m_doc = "The emulator core. Use it through gbaemu's public classes.",
    .m_size = sizeof(Module),
    .m_methods = functions,
    .m_slots = slots,
    .m_traverse = module_traverse,
    .m_clear = module_clear,
    .m_free = module_free,
};

PyMODINIT_FUNC PyInit__core(void) {
    return PyModuleDef_Init(&definition);
}
