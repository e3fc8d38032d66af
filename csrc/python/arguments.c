/* Converting arguments, quickly enough for calls that are made every frame. */
#include "python/binding.h"

static int find_parameter(const Signature *signature, PyObject *name) {
    for (int i = 0; i < MAX_PARAMETERS && signature->names[i]; i++)
        if (PyUnicode_CompareWithASCIIString(name, signature->names[i]) == 0)
            return i;
    PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument %R", signature->function,
                 name);
    return -1;
}

int parse_arguments(const Signature *signature, PyObject *const *args, Py_ssize_t count,
                    PyObject *keywords, PyObject **values) {
    if (count > signature->positional) {
        PyErr_Format(PyExc_TypeError, "%s() takes at most %d positional argument%s (%zd given)",
                     signature->function, signature->positional,
                     signature->positional == 1 ? "" : "s", count);
        return -1;
    }
    for (Py_ssize_t i = 0; i < count; i++)
        values[i] = args[i];
    for (Py_ssize_t i = 0, named = keywords ? PyTuple_Size(keywords) : 0; i < named; i++) {
        int index = find_parameter(signature, PyTuple_GetItem(keywords, i));
        if (index < 0)
            return -1;
        if (values[index]) {
            PyErr_Format(PyExc_TypeError, "%s() got multiple values for argument '%s'",
                         signature->function, signature->names[index]);
            return -1;
        }
        values[index] = args[count + i];
    }
    for (int i = 0; i < signature->required; i++) {
        if (!values[i]) {
            PyErr_Format(PyExc_TypeError, "%s() is missing the argument '%s'", signature->function,
                         signature->names[i]);
            return -1;
        }
    }
    return 0;
}

int wrong_type(const char *what, PyObject *object) {
    PyObject *name = PyType_GetName(Py_TYPE(object));
    if (name) {
        PyErr_Format(PyExc_TypeError, "%s, not %U", what, name);
        Py_DECREF(name);
    }
    return -1;
}

int parse_integer(PyObject *object, const char *name, int64_t low, int64_t high, int64_t *value) {
    if (!object)
        return 0;
    if (!PyIndex_Check(object)) {
        char what[80];
        PyOS_snprintf(what, sizeof what, "%s must be an integer", name);
        return wrong_type(what, object);
    }
    int overflow;
    long long number = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (number == -1 && PyErr_Occurred())
        return -1;
    if (overflow) {
        PyErr_Format(PyExc_ValueError, "%s must be from %lld to %lld", name, (long long)low,
                     (long long)high);
        return -1;
    }
    if (number < low || number > high) {
        PyErr_Format(PyExc_ValueError, "%s must be from %lld to %lld, not %lld", name,
                     (long long)low, (long long)high, number);
        return -1;
    }
    *value = number;
    return 0;
}

int parse_flag(PyObject *object, bool *value) {
    if (!object)
        return 0;
    int truth = PyObject_IsTrue(object);
    *value = truth > 0;
    return truth < 0 ? -1 : 0;
}

int require_value(PyObject *value) {
    if (value)
        return 0;
    PyErr_SetString(PyExc_TypeError, "this cannot be deleted");
    return -1;
}
