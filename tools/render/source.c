#include "tools/render/source.h"

#include "common/plugin/plugin.h"
#include "common/util.h"
#include "tools/report.h"

#include <stdlib.h>
#include <string.h>

bool source_open(signal_source *source, const char *path, bool ignores_sizes)
{
    *source = (signal_source){reader_open(path, (reader_options){ignores_sizes}),
                              SIMD_SELECT(block), .frames = INT64_MAX};
    if (!source->reader) {
        return false;
    }
    const audio_format *format = &source->reader->format;
    if (format->channels > BLOCK_MAX_CHANNELS) {
        return report_error("%s has %d channels; the most is %d", path, format->channels,
                            BLOCK_MAX_CHANNELS);
    }
    if (format->rate < PLUGIN_MIN_RATE || format->rate > PLUGIN_MAX_RATE) {
        return report_error("%s is at %d Hz; the plugins take %d to %d Hz", path, format->rate,
                            PLUGIN_MIN_RATE, PLUGIN_MAX_RATE);
    }
    source->interleaved = allocate_or_exit((size_t)format->channels, BLOCK_FRAMES * sizeof(float));
    return true;
}

bool source_read(signal_source *source, signal_block *block, uint32_t frames)
{
    const int64_t count = reader_read_floats(source->reader, source->interleaved, frames);
    if (count < 0) {
        return false;
    }
    block->frames = (uint32_t)count;
    source->loops->deinterleave(block, source->interleaved);
    for (size_t c = 0; c < block->channels; c++) {
        memset(block_row(block, c) + block->frames, 0, (frames - block->frames) * sizeof(float));
    }
    return true;
}

bool source_play(signal_source *source, block_fifo *out, int64_t silent_frames)
{
    signal_block block = {.frames = BLOCK_FRAMES};
    for (int64_t sent = 0; block.frames == BLOCK_FRAMES && fifo_claim(out, &block);) {
        if (!source_read(source, &block, BLOCK_FRAMES)) {
            return false;
        }
        if (block.frames < BLOCK_FRAMES) {
            source->frames = MIN(source->frames, sent + block.frames);
            block.frames = (uint32_t)MIN(source->frames + silent_frames - sent, BLOCK_FRAMES);
        }
        sent += block.frames;
        fifo_send(out, block);
    }
    return true;
}

void source_close(signal_source *source)
{
    reader_close(source->reader);
    free(source->interleaved);
}
