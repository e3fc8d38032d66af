/* mgba_play ROM SAVE UNIX_TIME ADDRESS SIZE: runs a ROM in mGBA with a real save file, as its front
 * ends do, and writes a range of memory to standard output. */
#include <mgba/flags.h> /* first: the layout of struct mCore depends on it */

#include <mgba-util/vfs.h>
#include <mgba/core/core.h>
#include <mgba/core/log.h>
#include <mgba/gba/core.h>

enum { FRAMES = 40 }; /* mGBA writes the clock's footer once the chip has been quiet for a while */

static void log_nothing(struct mLogger *logger, int category, enum mLogLevel level,
                        const char *format, va_list arguments) {
    (void)logger, (void)category, (void)level, (void)format, (void)arguments;
}

int main(int count, char **arguments) {
    static struct mLogger silence = {.log = log_nothing};
    mLogSetDefaultLogger(&silence);

    struct mCore *core = GBACoreCreate();
    if (count != 6 || !core->init(core))
        return 1;
    mCoreInitConfig(core, NULL);
    core->rtc.override = RTC_FIXED;
    core->rtc.value = 1000 * atoll(arguments[3]);
    if (!mCoreLoadFile(core, arguments[1]) || !mCoreLoadSaveFile(core, arguments[2], false))
        return 1;
    core->reset(core);
    for (int frame = 0; frame < FRAMES; frame++)
        core->runFrame(core);
    for (long i = 0; i < atol(arguments[5]); i++)
        putchar((int)core->rawRead8(core, (uint32_t)(atol(arguments[4]) + i), -1));
    mCoreConfigDeinit(&core->config);
    core->deinit(core);
    return 0;
}
