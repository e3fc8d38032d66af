/* Capturing a frame, and drawing from its recording.
 *
 * In Python a recording is a tuple of immutable bytes (gbaemu/_graphics/recording.py). It may come
 * from a pickle, so each function checks it. */
#include "python/frame.h"

#include <string.h>

enum { SCREEN_SIZE = GBA_WIDTH * GBA_HEIGHT * sizeof(uint16_t) };

/* The contents of `object`, which must be bytes that hold `count` items or, if that is NULL, one.
 */
static const void *items_of(PyObject *object, size_t item_size, size_t *count) {
    if (!PyBytes_Check(object))
        return NULL;
    size_t size = (size_t)PyBytes_Size(object);
    if (count)
        *count = size / item_size;
    return (count ? size % item_size == 0 : size == item_size) ? PyBytes_AsString(object) : NULL;
}

int parse_recording(PyObject *tuple, void *result) {
    GbaRecording *recording = result;
    PyObject *lines, *palettes, *palette_of, *oams, *oam_of, *vram, *changes, *late, *hidden;
    if (!PyTuple_Check(tuple))
        return wrong_type("a recording is a tuple", tuple) + 1;
    if (!PyArg_ParseTuple(tuple, "OOOOOOOOIO", &lines, &palettes, &palette_of, &oams, &oam_of,
                          &vram, &changes, &late, &recording->hidden_layers, &hidden))
        return 0;
    recording->lines = items_of(lines, GBA_HEIGHT * sizeof(GbaLine), NULL);
    recording->palettes = items_of(palettes, GBA_PALETTE_SIZE, &recording->palette_count);
    recording->palette_of = items_of(palette_of, GBA_HEIGHT, NULL);
    recording->oams = items_of(oams, GBA_OAM_SIZE, &recording->oam_count);
    recording->oam_of = items_of(oam_of, GBA_HEIGHT, NULL);
    recording->vram = items_of(vram, GBA_VRAM_SIZE, NULL);
    recording->changes = items_of(changes, sizeof(GbaVramChange), &recording->change_count);
    recording->late_writes = items_of(late, sizeof(GbaLateWrite), &recording->late_write_count);
    const void *hidden_sprites = items_of(hidden, sizeof recording->hidden_sprites, NULL);
    if (!recording->lines || !recording->palettes || !recording->palette_of || !recording->oams ||
        !recording->oam_of || !recording->vram || !recording->changes || !recording->late_writes ||
        !hidden_sprites || !gba_recording_is_valid(recording)) {
        PyErr_SetString(PyExc_ValueError, "the frame's recording is damaged");
        return 0;
    }
    memcpy(recording->hidden_sprites, hidden_sprites, sizeof recording->hidden_sprites);
    return 1;
}

static PyObject *bytes_of(const void *data, size_t count, size_t item_size) {
    return PyBytes_FromStringAndSize(data ? data : "", (Py_ssize_t)(count * item_size));
}

/* The frame's number, its picture and its recording. */
static PyObject *export_recording(const GbaRecording *recording) {
    return Py_BuildValue(
        "NNNNNNNNIN", bytes_of(recording->lines, GBA_HEIGHT, sizeof(GbaLine)),
        bytes_of(recording->palettes, recording->palette_count, GBA_PALETTE_SIZE),
        bytes_of(recording->palette_of, GBA_HEIGHT, 1),
        bytes_of(recording->oams, recording->oam_count, GBA_OAM_SIZE),
        bytes_of(recording->oam_of, GBA_HEIGHT, 1), bytes_of(recording->vram, 1, GBA_VRAM_SIZE),
        bytes_of(recording->changes, recording->change_count, sizeof(GbaVramChange)),
        bytes_of(recording->late_writes, recording->late_write_count, sizeof(GbaLateWrite)),
        recording->hidden_layers,
        bytes_of(recording->hidden_sprites, 1, sizeof recording->hidden_sprites));
}

static PyObject *export_capture(Gba *gba) {
    GbaRecording recording;
    if (!gba_recording(gba, &recording) || !gba_screen(gba))
        return PyErr_NoMemory();
    return Py_BuildValue("KNN", (unsigned long long)gba_frame_count(gba),
                         bytes_of(gba_screen(gba), 1, SCREEN_SIZE), export_recording(&recording));
}

int machine_renew_recording(Machine *self) {
    if (self->capturing)
        return 0;
    gba_stop_recording(self->gba);
    if (!self->recorders || gba_start_recording(self->gba))
        return 0;
    PyErr_NoMemory();
    return -1;
}

static PyObject *record_frames(Machine *self, PyObject *args) {
    int more;
    if (!PyArg_ParseTuple(args, "i", &more) || !machine_access(self))
        return NULL;
    bool recorded = self->recorders;
    self->recorders += more;
    return recorded != (self->recorders != 0) && machine_renew_recording(self) < 0 ? NULL : none();
}

static PyObject *recorded_frame(Machine *self, PyObject *Py_UNUSED(unused)) {
    GbaRecording recording;
    if (!machine_access(self))
        return NULL;
    return gba_recording(self->gba, &recording) ? export_recording(&recording) : none();
}

static bool run_one_frame(Machine *self) {
    return machine_run(self, &(Run){.frames = 1, .drawn = 1}) != RUN_FAILED;
}

static PyObject *capture(Machine *self, PyObject *unused) {
    (void)unused;
    if (!machine_idle(self) || (gba_scanline(self->gba) < GBA_HEIGHT && !run_one_frame(self)))
        return NULL;
    if (!gba_start_recording(self->gba))
        return PyErr_NoMemory();
    self->capturing = true;
    PyObject *result = run_one_frame(self) ? export_capture(self->gba) : NULL;
    self->capturing = false;
    if (machine_renew_recording(self) < 0)
        Py_CLEAR(result);
    return result;
}

static PyObject *hide_layers(Machine *self, PyObject *argument) {
    int64_t layers = 0;
    if (parse_integer(argument, "layers", 0, (1 << GBA_LAYER_BACKDROP) - 1, &layers) < 0 ||
        !machine_access(self))
        return NULL;
    gba_hide_layers(self->gba, (unsigned)layers);
    return none();
}

/* Bytes to be filled, at `*data`. */
static PyObject *new_bytes(size_t size, void **data) {
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    *data = bytes ? PyBytes_AsString(bytes) : NULL;
    return bytes;
}

/* `bytes` if they were `filled`, and otherwise a MemoryError. */
static PyObject *if_filled(PyObject *bytes, bool filled) {
    if (filled)
        return bytes;
    Py_DECREF(bytes);
    return PyErr_NoMemory();
}

static PyObject *check_recording(PyObject *module, PyObject *tuple) {
    (void)module;
    GbaRecording recording;
    return parse_recording(tuple, &recording) ? none() : NULL;
}

static PyObject *redraw(PyObject *module, PyObject *args) {
    (void)module;
    GbaRecording recording;
    unsigned shortcuts = GBA_SHORTCUT_ALL;
    void *out;
    if (!PyArg_ParseTuple(args, "O&|I", parse_recording, &recording, &shortcuts))
        return NULL;
    PyObject *bytes = new_bytes(SCREEN_SIZE, &out);
    return bytes ? if_filled(bytes, gba_redraw(&recording, shortcuts, out)) : NULL;
}

static PyObject *redraw_sources(PyObject *module, PyObject *args) {
    (void)module;
    GbaRecording recording;
    unsigned shortcuts = GBA_SHORTCUT_ALL;
    void *out;
    if (!PyArg_ParseTuple(args, "O&|I", parse_recording, &recording, &shortcuts))
        return NULL;
    PyObject *bytes = new_bytes(sizeof(GbaSources), &out);
    return bytes ? if_filled(bytes, gba_redraw_sources(&recording, shortcuts, out)) : NULL;
}

static PyObject *redraw_layer(PyObject *module, PyObject *args) {
    (void)module;
    GbaRecording recording;
    unsigned layer, shortcuts = GBA_SHORTCUT_ALL;
    void *out;
    if (!PyArg_ParseTuple(args, "O&I|I", parse_recording, &recording, &layer, &shortcuts) ||
        !is_below(layer, GBA_LAYER_BACKDROP, "layer"))
        return NULL;
    PyObject *bytes = new_bytes(sizeof(GbaLayer), &out);
    return bytes ? if_filled(bytes, gba_redraw_layer(&recording, shortcuts, layer, out)) : NULL;
}

static PyObject *draw_map(PyObject *module, PyObject *args) {
    (void)module;
    GbaRecording recording;
    GbaBackground background;
    unsigned y, layer;
    void *out;
    if (!PyArg_ParseTuple(args, "O&II", parse_recording, &recording, &y, &layer) ||
        !is_below(y, GBA_HEIGHT, "line") || !is_below(layer, GBA_LAYER_SPRITES, "layer"))
        return NULL;
    gba_describe_background(&recording.lines[y], y, layer, &background);
    PyObject *bytes = new_bytes((size_t)(background.width * background.height) * 2, &out);
    return bytes ? if_filled(bytes, gba_draw_map(&recording, y, layer, out)) : NULL;
}

static PyObject *draw_sprite(PyObject *module, PyObject *args) {
    (void)module;
    GbaRecording recording;
    GbaSprite sprites[GBA_SPRITES];
    unsigned y, number;
    void *out;
    if (!PyArg_ParseTuple(args, "O&II", parse_recording, &recording, &y, &number) ||
        !is_below(y, GBA_HEIGHT, "line") || !is_below(number, GBA_SPRITES, "sprite"))
        return NULL;
    gba_decode_sprites(recording.oams + recording.oam_of[y] * GBA_OAM_SIZE, sprites);
    PyObject *bytes = new_bytes((size_t)(sprites[number].width * sprites[number].height) * 2, &out);
    return bytes ? if_filled(bytes, gba_draw_sprite(&recording, y, number, out)) : NULL;
}

static PyObject *refuse(const char *what) {
    PyErr_Format(PyExc_ValueError, "expected the bytes of %s", what);
    return NULL;
}

static PyObject *tile_banks(PyObject *module, PyObject *args) {
    (void)module;
    GbaRecording recording;
    unsigned y;
    void *out;
    if (!PyArg_ParseTuple(args, "O&I", parse_recording, &recording, &y) ||
        !is_below(y, GBA_HEIGHT, "line"))
        return NULL;
    PyObject *bytes = new_bytes(GBA_VRAM_SIZE / 32, &out);
    return bytes ? if_filled(bytes, gba_tile_banks(&recording, y, out)) : NULL;
}

static PyObject *decode_tiles(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *tiles;
    unsigned bpp;
    size_t count;
    void *out;
    if (!PyArg_ParseTuple(args, "SI", &tiles, &bpp))
        return NULL;
    const uint8_t *data = bpp == 4 || bpp == 8 ? items_of(tiles, 8 * bpp, &count) : NULL;
    if (!data)
        return refuse("whole tiles of 4 or 8 bits");
    PyObject *bytes = new_bytes(64 * count, &out);
    if (bytes)
        gba_decode_tiles(data, count, bpp, out);
    return bytes;
}

static PyObject *update_carries(PyObject *module, PyObject *args) {
    (void)module;
    enum { SIZE = GBA_HEIGHT * sizeof(GbaLine) };
    PyObject *edited, *recorded;
    void *out;
    if (!PyArg_ParseTuple(args, "SS", &edited, &recorded))
        return NULL;
    if (!items_of(edited, SIZE, NULL) || !items_of(recorded, SIZE, NULL))
        return refuse("a frame's lines");
    PyObject *bytes = new_bytes(SIZE, &out);
    if (bytes)
        gba_update_carries(memcpy(out, PyBytes_AsString(edited), SIZE),
                           items_of(recorded, SIZE, NULL));
    return bytes;
}

static PyObject *decode_sprites(PyObject *module, PyObject *oams) {
    (void)module;
    size_t count;
    void *out;
    const uint8_t *oam = items_of(oams, GBA_OAM_SIZE, &count);
    if (!oam)
        return refuse("whole OAMs");
    PyObject *bytes = new_bytes(count * GBA_SPRITES * sizeof(GbaSprite), &out);
    for (size_t i = 0; bytes && i < count; i++)
        gba_decode_sprites(oam + i * GBA_OAM_SIZE, (GbaSprite *)out + i * GBA_SPRITES);
    return bytes;
}

static PyObject *screen_to_rgb(PyObject *module, PyObject *picture) {
    (void)module;
    void *out;
    const uint16_t *screen = items_of(picture, SCREEN_SIZE, NULL);
    if (!screen)
        return refuse("a screen");
    PyObject *bytes = new_bytes(GBA_WIDTH * GBA_HEIGHT * 3, &out);
    if (bytes)
        gba_convert(screen, GBA_FORMAT_RGB, GBA_WIDTH, GBA_HEIGHT, GBA_SHORTCUT_ALL, out);
    return bytes;
}

static PyMethodDef methods[] = {
    {"_capture", METHOD(capture), METH_NOARGS, NULL},
    {"_record_frames", METHOD(record_frames), METH_VARARGS, "Add to the number of recorders."},
    {"_recorded_frame", METHOD(recorded_frame), METH_NOARGS, "None unless it is whole."},
    {"_hide_layers", METHOD(hide_layers), METH_O, NULL},
    {0},
};

static PyMethodDef functions[] = {
    {"check_recording", check_recording, METH_O, NULL},
    {"redraw", redraw, METH_VARARGS, NULL},
    {"redraw_sources", redraw_sources, METH_VARARGS, NULL},
    {"redraw_layer", redraw_layer, METH_VARARGS, NULL},
    {"draw_map", draw_map, METH_VARARGS, NULL},
    {"draw_sprite", draw_sprite, METH_VARARGS, NULL},
    {"tile_banks", tile_banks, METH_VARARGS, NULL},
    {"decode_tiles", decode_tiles, METH_VARARGS, NULL},
    {"update_carries", update_carries, METH_VARARGS, NULL},
    {"decode_sprites", decode_sprites, METH_O, NULL},
    {"screen_to_rgb", screen_to_rgb, METH_O, NULL},
    {0},
};

/* For each struct of a recording: its size, and its members' types and offsets by name. */
static int setup(PyObject *module) {
#define MEMBER(type, member, format) #member, format, (int)offsetof(type, member)
    PyObject *structs = Py_BuildValue(
        "{s(i{s(si)s(si)s(si)s(si)s(si)s(si)s(si)s(si)s(si)}) s(i{s(si)s(si)s(si)}) "
        "s(i{s(si)s(si)s(si)s(si)s(si)s(si)})}",
        "line", (int)sizeof(GbaLine), MEMBER(GbaLine, io, "(44,)<u2"),
        MEMBER(GbaLine, carry.reference, "(4,)<i4"), MEMBER(GbaLine, carry.late_dispcnt, "<u2"),
        MEMBER(GbaLine, carry.window_rows, "u1"), MEMBER(GbaLine, carry.window_columns, "u1"),
        MEMBER(GbaLine, carry.mosaic_rows, "(2,)u1"), MEMBER(GbaLine, carry.reloaded, "u1"),
        MEMBER(GbaLine, carry.held_x, "(4,)<u2"), MEMBER(GbaLine, carry.held_y, "(4,)<u2"),
        "change", (int)sizeof(GbaVramChange), MEMBER(GbaVramChange, line, "<u4"),
        MEMBER(GbaVramChange, offset, "<u4"), MEMBER(GbaVramChange, data, "(64,)u1"), "late_write",
        (int)sizeof(GbaLateWrite), MEMBER(GbaLateWrite, offset, "<u4"),
        MEMBER(GbaLateWrite, before, "<u2"), MEMBER(GbaLateWrite, after, "<u2"),
        MEMBER(GbaLateWrite, cycle, "<i2"), MEMBER(GbaLateWrite, line, "u1"),
        MEMBER(GbaLateWrite, region, "u1"));
    int status = PyModule_AddObjectRef(module, "RECORDING_STRUCTS", structs);
    Py_XDECREF(structs);
    return status;
}

const Part frame_part = {.methods = methods, .functions = functions, .setup = setup};
