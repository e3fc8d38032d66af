/* Plain functions over libmgba 0.10, for mgba.py to call through ctypes. */
#include <mgba/flags.h> /* first: the layout of struct mCore depends on it */

#include <mgba-util/vfs.h>
#include <mgba/core/blip_buf.h>
#include <mgba/core/core.h>
#include <mgba/core/log.h>
#include <mgba/core/serialize.h>
#include <mgba/gba/core.h>

enum { WIDTH = 240, AUDIO_RATE = 32768 };

typedef struct mCore Core;

static void log_nothing(struct mLogger *logger, int category, enum mLogLevel level,
                        const char *format, va_list arguments) {
    (void)logger, (void)category, (void)level, (void)format, (void)arguments;
}

void driver_close(Core *core) {
    mCoreConfigDeinit(&core->config);
    core->deinit(core);
}

/* Without `pixels`, mGBA draws nothing. Without `save`, the chip starts empty. */
Core *driver_open(const char *path, const void *save, size_t save_size, color_t *pixels) {
    static struct mLogger silence = {.log = log_nothing};
    mLogSetDefaultLogger(&silence);

    Core *core = GBACoreCreate();
    core->init(core);
    mCoreInitConfig(core, NULL);
    if (pixels)
        core->setVideoBuffer(core, pixels, WIDTH);
    if (!mCoreLoadFile(core, path)) {
        driver_close(core);
        return NULL;
    }
    if (save)
        core->loadSave(core, VFileMemChunk(save, save_size));
    for (int side = 0; side < 2; side++)
        blip_set_rates(core->getAudioChannel(core, side), core->frequency(core), AUDIO_RATE);
    core->reset(core);
    return core;
}

/* Runs a frame for each mask. Returns the number of stereo samples put in `samples`, if given. */
size_t driver_play(Core *core, const uint16_t *masks, size_t frames, short *samples, size_t limit) {
    size_t count = 0;
    for (size_t i = 0; i < frames; i++) {
        core->setKeys(core, masks[i]);
        core->runFrame(core);
        if (samples) {
            int room = (int)(limit - count);
            blip_read_samples(core->getAudioChannel(core, 0), samples + 2 * count, room, true);
            count += (size_t)blip_read_samples(core->getAudioChannel(core, 1),
                                               samples + 2 * count + 1, room, true);
        }
    }
    return count;
}

size_t driver_frame_count(Core *core) {
    return core->frameCounter(core);
}

void driver_read(Core *core, size_t address, uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)core->rawRead8(core, (uint32_t)(address + i), -1);
}

size_t driver_state_size(Core *core) {
    return core->stateSize(core);
}

void driver_save_state(Core *core, void *state, size_t times) {
    while (times--)
        core->saveState(core, state);
}

/* The file that mGBA's front ends write, with SAVESTATE_* as `flags`. */
bool driver_save_file(Core *core, const char *path, size_t flags) {
    struct VFile *file = VFileOpen(path, O_CREAT | O_TRUNC | O_RDWR);
    bool saved = file && mCoreSaveStateNamed(core, file, (int)flags);
    return file && file->close(file) && saved;
}

void driver_step(Core *core, size_t instructions) {
    while (instructions--)
        core->step(core);
}

bool driver_load_state(Core *core, const void *state, size_t times) {
    while (times--)
        if (!core->loadState(core, state))
            return false;
    return true;
}

size_t driver_export_save(Core *core, void *out, size_t limit) {
    void *save = NULL;
    size_t size = core->savedataClone(core, &save);
    if (size > limit)
        size = limit;
    if (size)
        memcpy(out, save, size);
    free(save);
    return size;
}
