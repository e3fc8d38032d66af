/* The latest lines that the guest printed. */
#include "core/debug/watch.h"

#include <stdlib.h>

void log_print(Gba *gba, GbaLogLevel level, const void *text, size_t limit) {
    const char *start = text, *end = memchr(text, 0, limit);
    size_t length = end ? (size_t)(end - start) : limit;
    while (length && (start[length - 1] == '\n' || start[length - 1] == '\r'))
        length--;

    Log *log = &gba->debugger.log;
    if (!log->lines && !(log->lines = calloc(GBA_LOG_LINES, sizeof *log->lines)))
        return;
    GbaLogLine *line = malloc(sizeof *line + length + 1);
    if (!line)
        return;
    char *copy = memcpy(line + 1, text, length);
    copy[length] = 0;
    *line = (GbaLogLine){gba->hw.display.frame_count, level, copy};

    GbaLogLine **slot = &log->lines[log->count++ % GBA_LOG_LINES];
    free(*slot);
    *slot = line;
    debug_on_log_line(gba, line);
}

void log_free(Log *log) {
    for (u64 i = 0; i < MIN(log->count, GBA_LOG_LINES); i++)
        free(log->lines[i]);
    free(log->lines);
}

uint64_t gba_log_count(const Gba *gba) {
    return gba->debugger.log.count;
}

const GbaLogLine *gba_log_line(const Gba *gba, uint64_t number) {
    const Log *log = &gba->debugger.log;
    bool kept = number < log->count && log->count - number <= GBA_LOG_LINES;
    return kept ? log->lines[number % GBA_LOG_LINES] : NULL;
}
