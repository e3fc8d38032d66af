/* What the core says about a recorded background or pixel, as dictionaries. */
#include "python/frame.h"

static PyObject *export_background(GbaBackground bg) {
    static const char *const kinds[] = {
        [GBA_BACKGROUND_NONE] = NULL,
        [GBA_BACKGROUND_TEXT] = "text",
        [GBA_BACKGROUND_AFFINE] = "affine",
        [GBA_BACKGROUND_BITMAP] = "bitmap",
    };
    return Py_BuildValue(
        "{sz si si si si sI sI sN sN sN si si si si}", "kind", kinds[bg.kind], "width", bg.width,
        "height", bg.height, "bpp", bg.bpp, "priority", bg.priority, "map", bg.map, "tiles",
        bg.tiles, "enabled", PyBool_FromLong(bg.enabled), "wraps", PyBool_FromLong(bg.wraps),
        "mosaic", PyBool_FromLong(bg.mosaic), "x", bg.x, "y", bg.y, "dx", bg.dx, "dy", bg.dy);
}

static PyObject *describe_background(PyObject *module, PyObject *args) {
    (void)module;
    GbaRecording recording;
    GbaBackground bg;
    unsigned y, layer;
    if (!PyArg_ParseTuple(args, "O&II", parse_recording, &recording, &y, &layer) ||
        !is_below(y, GBA_HEIGHT, "line") || !is_below(layer, GBA_LAYER_SPRITES, "layer"))
        return NULL;
    gba_describe_background(&recording.lines[y], y, layer, &bg);
    return export_background(bg);
}

/* Appends `item` and gives up the reference to it. After a failure `*list` is NULL. */
static void append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *export_texel(const GbaTexel *texel) {
    return Py_BuildValue("{si si s(ii) s(ii) si si si si si si si si si si si}", "entry_cycle",
                         texel->entry_cycle, "cycle", texel->cycle, "point", texel->point_x,
                         texel->point_y, "texel", texel->x, texel->y, "inside", texel->inside,
                         "unreachable", texel->unreachable, "opaque", texel->opaque, "entry_offset",
                         texel->entry_offset, "entry", texel->entry, "tile", texel->tile,
                         "tile_offset", texel->tile_offset, "offset", texel->offset, "shift",
                         texel->shift, "value", texel->value, "index", texel->index);
}

static PyObject *export_layers(const GbaPixel *pixel) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i <= GBA_LAYER_BACKDROP; i++) {
        append(&list, Py_BuildValue("{si si si si}", "column", pixel->layers[i].column, "opaque",
                                    pixel->layers[i].opaque, "priority", pixel->layers[i].priority,
                                    "color", pixel->layers[i].color));
    }
    return list;
}

static PyObject *export_backgrounds(const GbaPixel *pixel) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < GBA_LAYER_SPRITES; i++)
        append(&list,
               Py_BuildValue("{si sy# sN sN}", "fetched", pixel->backgrounds[i].fetched, "line",
                             &pixel->backgrounds[i].line, (Py_ssize_t)sizeof(GbaLine), "background",
                             export_background(pixel->backgrounds[i].background), "texel",
                             export_texel(&pixel->backgrounds[i].texel)));
    return list;
}

static PyObject *export_sprites(const GbaPixel *pixel) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < pixel->sprite_count; i++) {
        const GbaSpriteTexel *sprite = &pixel->sprites[i];
        append(&list,
               Py_BuildValue("{s(iiii) si si si si sN}", "matrix", sprite->matrix[0],
                             sprite->matrix[1], sprite->matrix[2], sprite->matrix[3], "number",
                             sprite->number, "dropped", sprite->dropped, "column", sprite->column,
                             "row", sprite->row, "texel", export_texel(&sprite->texel)));
    }
    return list;
}

static PyObject *export_verdict(const GbaVerdict *verdict) {
    return Py_BuildValue("{si si sy# si si si si si si}", "window", verdict->window, "permitted",
                         verdict->permitted, "order", verdict->order, (Py_ssize_t)verdict->count,
                         "effect", verdict->effect, "forced", verdict->forced, "eva", verdict->eva,
                         "evb", verdict->evb, "evy", verdict->evy, "color", verdict->color);
}

static PyObject *explain(PyObject *module, PyObject *args) {
    (void)module;
    GbaRecording recording;
    GbaPixel pixel;
    unsigned x, y;
    if (!PyArg_ParseTuple(args, "O&II", parse_recording, &recording, &x, &y) ||
        !is_below(x, GBA_WIDTH, "x") || !is_below(y, GBA_HEIGHT, "y"))
        return NULL;
    if (!gba_explain(&recording, x, y, &pixel))
        return PyErr_NoMemory();
    return Py_BuildValue(
        "{si si sy# sy# sN si si si sN sN sN si si si sy#}", "cycle", pixel.cycle, "window_cycle",
        pixel.window_cycle, "line", &pixel.line, (Py_ssize_t)sizeof pixel.line, "palette",
        pixel.palette, (Py_ssize_t)sizeof pixel.palette, "backgrounds", export_backgrounds(&pixel),
        "blank", pixel.blank, "sprites_enabled", pixel.sprites_enabled, "color", pixel.color,
        "verdict", export_verdict(&pixel.verdict), "layers", export_layers(&pixel), "sprites",
        export_sprites(&pixel), "sprite", pixel.sprite, "priority_from", pixel.priority_from,
        "window_sprite", pixel.window_sprite, "dropped", pixel.dropped,
        (Py_ssize_t)pixel.dropped_count);
}

static PyMethodDef functions[] = {
    {"describe_background", describe_background, METH_VARARGS, NULL},
    {"explain", explain, METH_VARARGS, NULL},
    {0},
};

const Part frame_explain_part = {.functions = functions};
