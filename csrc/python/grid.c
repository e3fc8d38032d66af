/* Grids of tiles, as the bytes of GbaCells (gbaemu/_graphics/grid.py). */
#include "python/frame.h"

static PyObject *tile_grid(Machine *self, PyObject *args) {
    unsigned layer;
    GbaCell cells[GBA_GRID_CELLS];
    if (!PyArg_ParseTuple(args, "I", &layer) || !is_below(layer, GBA_LAYER_SPRITES, "layer") ||
        !machine_access(self))
        return NULL;
    gba_tile_grid(self->gba, layer, cells);
    return PyBytes_FromStringAndSize((const char *)cells, sizeof cells);
}

static PyObject *recorded_tile_grid(PyObject *Py_UNUSED(module), PyObject *args) {
    GbaRecording recording;
    unsigned layer;
    GbaCell cells[GBA_GRID_CELLS];
    if (!PyArg_ParseTuple(args, "O&I", parse_recording, &recording, &layer) ||
        !is_below(layer, GBA_LAYER_SPRITES, "layer"))
        return NULL;
    if (!gba_recorded_tile_grid(&recording, layer, cells))
        return PyErr_NoMemory();
    return PyBytes_FromStringAndSize((const char *)cells, sizeof cells);
}

static PyMethodDef methods[] = {
    {"_tile_grid", METHOD(tile_grid), METH_VARARGS, NULL},
    {0},
};

static PyMethodDef functions[] = {
    {"recorded_tile_grid", recorded_tile_grid, METH_VARARGS, NULL},
    {0},
};

const Part grid_part = {.methods = methods, .functions = functions};
