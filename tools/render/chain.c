// A thread that stops closes both of its FIFOs, so those before it stop too, and those after it run
// out.
#include "tools/render/chain.h"

#include "common/util.h"
#include "tools/render/learn.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>

static const float QUIET_LEVEL = 1.5e-5F; // -96 dBFS, so that the last block is well under -90
static const double QUIET_SECONDS = 1;    // Longer than the gap between any two echoes

render_chain *chain_new(const render_request *request, const char *input_path)
{
    render_chain *chain = allocate_or_exit(1, sizeof *chain);
    chain->request = request;
    const unsigned count = request->effect_count - (request_final_meter(request) != NULL);
    bool opened = source_open(&chain->source, input_path, request->ignores_sizes);
    chain->output_channels = opened ? (uint32_t)chain->source.reader->format.channels : 0;
    while (opened) {
        chain->fifos[chain->stage_count] = fifo_new(chain->output_channels);
        const unsigned done = chain->stage_count;
        if (done >= count && request->tempo == (done ? chain->stages[done - 1].tempo.factor : 0)) {
            chain->silence = block_new(chain->output_channels);
            return chain;
        }
        render_stage *stage = &chain->stages[chain->stage_count];
        const stage_input input = {request, &chain->source, chain->output_channels,
                                   .tempo = ++chain->stage_count >= count ? request->tempo : 0};
        const effect_request *effect = done < count ? &request->effects[done] : &tempo_effect;
        opened = stage_init(stage, effect, &input) && learn_noise(stage, effect);
        chain->output_channels = stage_output_channels(stage);
    }
    chain_free(chain);
    return NULL;
}

void chain_free(render_chain *chain)
{
    if (!chain) {
        return;
    }
    for (unsigned i = 0; i < chain->stage_count; i++) {
        stage_release(&chain->stages[i]);
    }
    for (unsigned i = 0; i <= chain->stage_count; i++) {
        fifo_free(chain->fifos[i]);
    }
    source_close(&chain->source);
    free(chain->silence.samples);
    free(chain);
}

static int64_t stated_tail_frames(const render_chain *chain)
{
    const double seconds = chain->request->has_tail ? chain->request->tail_seconds : 0;
    return llround(seconds * chain->source.reader->format.rate);
}

/// What the tempo makes of so many frames of the input.
static int64_t output_frames(const render_chain *chain, int64_t frames)
{
    const double tempo = chain->request->tempo;
    return tempo == 0 || frames == INT64_MAX ? frames : llround((double)frames * (1 / tempo));
}

audio_format chain_output_format(const render_chain *chain)
{
    audio_format format = chain->source.reader->format;
    format.speakers = format.channels == (int)chain->output_channels ? format.speakers : 0;
    format.channels = (int)chain->output_channels;
    format.frames = output_frames(chain, format.frames);
    format.frames += format.frames > 0 || format.frames_are_exact ? stated_tail_frames(chain) : 0;
    for (unsigned i = 0; i < chain->stage_count; i++) {
        format.frames_are_exact &= !stage_may_ring(&chain->stages[i]);
    }
    return format;
}

static void *play_source(void *context)
{
    render_chain *chain = context;
    const int64_t tail_frames = stated_tail_frames(chain); // chain_receive() cuts what is too much
    const double tempo = chain->request->tempo;
    chain->has_read_all = source_play(
        &chain->source, chain->fifos[0],
        tempo == 0 || tail_frames == 0 ? tail_frames : llround((double)tail_frames * tempo) + 2);
    fifo_close(chain->fifos[0]);
    return NULL;
}

void chain_start(render_chain *chain)
{
    chain->source_thread = start_thread_or_exit(play_source, chain);
    for (unsigned i = 0; i < chain->stage_count; i++) {
        stage_start(&chain->stages[i], chain->fifos[i], chain->fifos[i + 1]);
    }
}

static bool is_quiet(const render_chain *chain, const signal_block *block)
{
    uint32_t overs = 0;
    for (size_t c = 0; c < block->channels; c++) {
        overs += chain->source.loops->count_over(block_row(block, c), block->frames, QUIET_LEVEL);
    }
    return overs == 0;
}

bool chain_receive(render_chain *chain, signal_block *block)
{
    const double longest_quiet = QUIET_SECONDS * chain->source.reader->format.rate;
    while (chain->resumed.frames == 0) {
        if ((double)chain->quiet_frames > longest_quiet ||
            !fifo_receive(chain->fifos[chain->stage_count], block)) {
            return false;
        }
        const int64_t left = output_frames(chain, chain->source.frames) - chain->frames_received;
        chain->frames_received += block->frames;
        if (left >= block->frames) {
            return true;
        }
        if (chain->request->has_tail) {
            block->frames = (uint32_t)CLAMP(left + stated_tail_frames(chain), 0, block->frames);
            return true;
        }
        if (!is_quiet(chain, block)) {
            chain->resumed = *block;
        } else {
            chain->quiet_frames += block->frames - MAX(left, 0);
            block->frames = (uint32_t)MAX(left, 0);
            return true;
        }
    }
    *block = chain->quiet_frames > 0 ? chain->silence : chain->resumed;
    if (chain->quiet_frames > 0) {
        block->frames = (uint32_t)MIN(chain->quiet_frames, BLOCK_FRAMES);
        chain->quiet_frames -= block->frames;
    } else {
        chain->resumed.frames = 0;
    }
    return true;
}

bool chain_stop(render_chain *chain)
{
    fifo_close(chain->fifos[chain->stage_count]);
    pthread_join(chain->source_thread, NULL);
    bool succeeded = chain->has_read_all;
    for (unsigned i = 0; i < chain->stage_count; i++) {
        succeeded &= stage_join(&chain->stages[i]);
    }
    return succeeded;
}
