/* Samples as an array. */
#include "python/binding.h"

static PyObject *read_audio(Machine *self, PyObject *Py_UNUSED(ignored)) {
    if (!machine_access(self))
        return NULL;
    Py_ssize_t count = (Py_ssize_t)gba_audio_available(self->gba);
    PyObject *array = PyObject_CallFunction(self->module->new_array, "(ni)s", count, 2, "h");
    Py_buffer buffer;
    if (!array || PyObject_GetBuffer(array, &buffer, PyBUF_CONTIG) < 0) {
        Py_XDECREF(array);
        return NULL;
    }
    /* Making the array can let another thread run the machine, or read first. */
    PyObject *result = NULL;
    if (machine_access(self)) {
        Py_ssize_t read = (Py_ssize_t)gba_audio_read(self->gba, buffer.buf, (size_t)count);
        result = read == count ? Py_NewRef(array) : PySequence_GetSlice(array, 0, read);
    }
    PyBuffer_Release(&buffer);
    Py_DECREF(array);
    return result;
}

static PyMethodDef methods[] = {
    {"read_audio", METHOD(read_audio), METH_NOARGS,
     "read_audio($self, /)\n--\n\n"
     "Return the samples made since the last call: int16 (n, 2), left and right, at 32,768 Hz.\n\n"
     "There are none unless the machine was made with `audio=True`. Of samples that nobody\n"
     "reads, the last 64 seconds are kept."},
    {0},
};

const Part audio_part = {.methods = methods};
