#include "tools/render/signal.h"

#include "common/plugin/plugin.h"
#include "tools/report.h"

#include <stdlib.h>
#include <string.h>

signal_block signal_new(uint32_t channels)
{
    return (signal_block){allocate_or_exit(channels, SIGNAL_BLOCK_FRAMES * sizeof(float)), channels,
                          SIGNAL_BLOCK_FRAMES};
}

bool source_open(signal_source *source, const char *path)
{
    *source = (signal_source){0};
    if (!audio_input_open(&source->input, path)) {
        return false;
    }
    const SF_INFO *info = &source->input.info;
    if (info->channels > SIGNAL_MAX_CHANNELS) {
        return report_error("%s has %d channels; the most is %d", path, info->channels,
                            SIGNAL_MAX_CHANNELS);
    }
    if (info->samplerate < PLUGIN_MIN_RATE || info->samplerate > PLUGIN_MAX_RATE) {
        return report_error("%s is at %d Hz; the plugins take %d to %d Hz", path, info->samplerate,
                            PLUGIN_MIN_RATE, PLUGIN_MAX_RATE);
    }
    source->block = signal_new((uint32_t)info->channels);
    source->interleaved = signal_new((uint32_t)info->channels).samples;
    return true;
}

bool source_read(signal_source *source, uint32_t frames)
{
    const int64_t count = audio_input_read_float(&source->input, source->interleaved, frames);
    if (count < 0) {
        return false;
    }
    signal_block *block = &source->block;
    block->frames = (uint32_t)count;
    for (size_t c = 0; c < block->channels; c++) {
        float *row = signal_channel(block, c);
        for (size_t i = 0; i < block->frames; i++) {
            row[i] = source->interleaved[i * block->channels + c];
        }
        memset(row + block->frames, 0, (frames - block->frames) * sizeof(float));
    }
    return true;
}

void source_close(signal_source *source)
{
    audio_input_close(&source->input);
    free(source->interleaved);
    free(source->block.samples);
}
