/* `screen()`, and the checks of formats and `out=` arrays that batches share with it. */
#include "python/binding.h"

#include <string.h>

static const struct {
    const char *name;
    const char *code; /* of the element, for NumPy and in a buffer's format */
    const char *dtype;
    int channels; /* 0: no such axis */
} formats[] = {
    [GBA_FORMAT_RGB] = {"rgb", "B", "uint8", 3},
    [GBA_FORMAT_RGBA] = {"rgba", "B", "uint8", 4},
    [GBA_FORMAT_GRAY] = {"gray", "B", "uint8", 0},
    [GBA_FORMAT_BGR555] = {"bgr555", "H", "uint16", 0},
};

static int parse_format(PyObject *name, GbaFormat *format) {
    if (!PyUnicode_Check(name))
        return wrong_type("format must be a string", name);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (PyUnicode_CompareWithASCIIString(name, formats[i].name) == 0) {
            *format = (GbaFormat)i;
            return 0;
        }
    }
    PyErr_Format(PyExc_ValueError, "format must be 'rgb', 'rgba', 'gray' or 'bgr555', not %R",
                 name);
    return -1;
}

static int parse_side(PyObject *size, int index, const char *name, unsigned *side) {
    PyObject *item = PySequence_GetItem(size, index);
    int64_t value = 0;
    int status = item ? parse_integer(item, name, 1, *side, &value) : -1;
    Py_XDECREF(item);
    *side = (unsigned)value;
    return status;
}

int parse_picture_format(PyObject *format, PyObject *size, PictureFormat *picture) {
    *picture = (PictureFormat){GBA_FORMAT_RGB, GBA_WIDTH, GBA_HEIGHT};
    if (format && parse_format(format, &picture->format) < 0)
        return -1;
    if (!size || size == Py_None)
        return 0;
    if (!PySequence_Check(size))
        return wrong_type("size must be (width, height)", size);
    Py_ssize_t length = PySequence_Size(size);
    if (length != 2) {
        if (length >= 0)
            PyErr_Format(PyExc_ValueError, "size must be (width, height), not %zd numbers", length);
        return -1;
    }
    if (parse_side(size, 0, "the width of size=(width, height)", &picture->width) < 0)
        return -1;
    return parse_side(size, 1, "the height of size=(width, height)", &picture->height);
}

static PyObject *shape_tuple(const Py_ssize_t *shape, int axes) {
    PyObject *tuple = PyTuple_New(axes);
    for (int i = 0; tuple && i < axes; i++) {
        PyObject *length = PyLong_FromSsize_t(shape[i]);
        if (!length || PyTuple_SetItem(tuple, i, length) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static const char *find_fault(const Py_buffer *buffer, const char *code, const Py_ssize_t *shape,
                              int axes) {
    const char *format = buffer->format ? buffer->format : "B";
    format += *format == '<' || *format == '=' || *format == '@';
    if (strcmp(format, code) != 0)
        return "has another dtype";
    if (buffer->ndim != axes || memcmp(buffer->shape, shape, (size_t)axes * sizeof *shape) != 0)
        return "has another shape";
    if (buffer->readonly)
        return "is read-only";
    return PyBuffer_IsContiguous(buffer, 'C') ? NULL : "is not contiguous";
}

PyObject *picture_array(Module *module, PyObject *out, const PictureFormat *picture,
                        Py_ssize_t count, Py_buffer *buffer) {
    Py_ssize_t shape[4];
    int axes = 0;
    if (count >= 0)
        shape[axes++] = count;
    shape[axes++] = picture->height;
    shape[axes++] = picture->width;
    if (formats[picture->format].channels)
        shape[axes++] = formats[picture->format].channels;
    const char *code = formats[picture->format].code;

    if (!out || out == Py_None) {
        out = PyObject_CallFunction(module->new_array, "Ns", shape_tuple(shape, axes), code);
    } else if (PyObject_CheckBuffer(out)) {
        Py_INCREF(out);
    } else {
        wrong_type("out must be a NumPy array", out);
        return NULL;
    }
    if (!out || PyObject_GetBuffer(out, buffer, PyBUF_RECORDS_RO) < 0) {
        Py_XDECREF(out);
        return NULL;
    }
    const char *fault = find_fault(buffer, code, shape, axes);
    if (!fault)
        return out;
    PyBuffer_Release(buffer);
    Py_DECREF(out);
    PyObject *wanted = shape_tuple(shape, axes);
    if (wanted)
        PyErr_Format(PyExc_ValueError,
                     "out must be a writable, C-contiguous %s array of shape %R, but it %s",
                     formats[picture->format].dtype, wanted, fault);
    Py_XDECREF(wanted);
    return NULL;
}

static const uint16_t *last_picture(Machine *self) {
    if (!machine_access(self))
        return NULL;
    const uint16_t *pixels = gba_screen(self->gba);
    if (!pixels)
        PyErr_SetString(self->module->NoFrameError,
                        gba_frame_count(self->gba) == 0
                            ? "no frame has been completed yet: call step() first"
                            : "the last frame was not drawn in full: run a whole frame with "
                              "render=True, as step() does from a frame's end");
    return pixels;
}

static PyObject *screen(Machine *self, PyObject *const *args, Py_ssize_t count,
                        PyObject *keywords) {
    static const Signature signature = {"screen", 0, 1, {"format", "size", "out"}};
    PyObject *values[3] = {0};
    PictureFormat picture;
    Py_buffer buffer;
    if (parse_arguments(&signature, args, count, keywords, values) < 0 ||
        parse_picture_format(values[0], values[1], &picture) < 0)
        return NULL;
    PyObject *array = picture_array(self->module, values[2], &picture, -1, &buffer);
    if (!array)
        return NULL;
    const uint16_t *pixels = last_picture(self);
    if (pixels)
        gba_convert(pixels, picture.format, picture.width, picture.height, gba_shortcuts(self->gba),
                    buffer.buf);
    PyBuffer_Release(&buffer);
    if (!pixels)
        Py_CLEAR(array);
    return array;
}

static PyMethodDef methods[] = {
    {"screen", METHOD(screen), METH_FASTCALL | METH_KEYWORDS,
     "screen($self, /, format='rgb', *, size=None, out=None)\n--\n\n"
     "Return a copy of the last completed frame, indexed [y, x].\n\n"
     "`format` is 'rgb' or 'rgba' (uint8, channels last), 'gray' (uint8) or 'bgr555' (uint16).\n"
     "`size=(width, height)` shrinks by averaging areas. `out` is an array to fill and return.\n"
     "Raises NoFrameError unless all of that frame's lines were drawn."},
    {0},
};

const Part screen_part = {.methods = methods};
