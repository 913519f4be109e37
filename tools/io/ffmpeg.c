#include "tools/io/ffmpeg.h"

#include "tools/report.h"

#include <dlfcn.h>
#include <pthread.h>

static ffmpeg_functions functions;
const ffmpeg_functions *const av = &functions;
static const char *failure;

static void note_failure(void)
{
    failure = failure ? failure : format_or_exit("this needs FFmpeg's libraries: %s", dlerror());
}

/// A library's handle also finds the symbols of those that it links.
static void find(void *const libraries[2], const char *name, void *pointer)
{
    void *symbol = dlsym(libraries[strncmp(name, "swr_", 4) == 0], name);
    memcpy(pointer, &symbol, sizeof symbol);
    if (!symbol) {
        note_failure();
    }
}

static void load(void)
{
    const char *const names[] = {"libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR),
                                 "libswresample.so." AV_STRINGIFY(LIBSWRESAMPLE_VERSION_MAJOR)};
    void *libraries[2];
    for (int i = 0; i < 2; i++) {
        libraries[i] = dlopen(names[i], RTLD_LAZY);
        if (!libraries[i]) {
            note_failure();
            return;
        }
    }
#define FFMPEG_FIND(name) find(libraries, #name, &functions.name);
    FFMPEG_FUNCTIONS(FFMPEG_FIND)
    if (!failure) {
        av->av_log_set_level(AV_LOG_QUIET);
    }
}

const char *ffmpeg_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return failure;
}

ffmpeg_error ffmpeg_explain(int code)
{
    ffmpeg_error error;
    av->av_strerror(code, error.text, sizeof error.text);
    return error;
}

void ffmpeg_free_io(AVIOContext *io)
{
    if (io) {
        av->av_freep(&io->buffer);
        av->avio_context_free(&io);
    }
}
