#include "tools/render/stage.h"

#include "common/plugin/port_text.h"
#include "common/util.h"
#include "gpu/queue.h"
#include "tools/io/speakers.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    AUTOMATION_STEP_FRAMES = 64 // Finer than any plugin's own smoothing
};

static bool open_side_chain(render_stage *stage, const char *path)
{
    const uint32_t wanted = stage->ports.audio_inputs - stage->plugin->channels;
    if (!path) {
        stage->side = block_new(1);
        return true;
    }
    if (wanted == 0) {
        return report_error("%s has no side-chain", stage->plugin->label);
    }
    if (!source_open(&stage->side_chain, path, stage->input.request->ignores_sizes)) {
        return false;
    }
    const audio_format *format = &stage->side_chain.reader->format;
    if ((uint32_t)format->channels > wanted) {
        return report_error("%s has %d channels; the side-chain takes at most %u", path,
                            format->channels, wanted);
    }
    stage->side = block_new((uint32_t)format->channels);
    return format->rate == stage->rate ||
           report_error("%s is at %d Hz, and the input at %.0f Hz; resample one of them", path,
                        format->rate, stage->rate);
}

/// A file that is named for it takes the place of a preset's.
static bool give_state(const render_stage *stage, const effect_request *effect, stage_unit *unit)
{
    const preset_values *preset = &stage->timeline.preset;
    state_store *store = instance_state(unit->instance);
    if (!store || (!effect->state_path && !preset->state_text)) {
        return true;
    }
    const saved_state saved = {
        effect->state_path
            ? effect->state_file
            : (state_source){preset->state_text, strlen(preset->state_text), preset->state_version},
        ""};
    const state_note note = state_store_restore(store, &saved);
    return !note.failed ||
           report_error("%s: %s", effect->state_path ? effect->state_path : effect->preset,
                        note.text);
}

/// The port for the controls' timing stays unconnected, so they are in time with the audio.
static bool init_unit(render_stage *stage, const effect_request *effect, stage_unit *unit)
{
    unit->instance = instance_new(stage->plugin, stage->rate);
    if (!unit->instance || !give_state(stage, effect, unit)) {
        return false;
    }
    for (uint32_t i = 0; i < stage->ports.count; i++) {
        const plugin_port *port = &stage->ports.at[i];
        if ((port->info->kind == PORT_CONTROL_IN || port->info->kind == PORT_CONTROL_OUT) &&
            strcmp(port->info->symbol, PLUGIN_TIMING_SYMBOL) != 0) {
            instance_connect(unit->instance, i, &unit->controls[port->slot]);
        }
    }
    tempo_tell(&stage->tempo, unit->instance);
    timeline_read(&stage->timeline, 0, 0, unit->controls);
    instance_set_offline(unit->instance, true);
    instance_run(unit->instance, 0); // The outputs are then right for a file of no frames too
    return true;
}

/// Those of a surround file that is to be shifted in pairs, or else 0.
static uint32_t speakers_to_pair(const effect_request *effect, const stage_input *input)
{
    const audio_format *file = &input->source->reader->format;
    const uint32_t speakers = file->speakers ? file->speakers : speakers_of_flac(file->channels);
    const bool is_surround = input->channels > 2 && (int)input->channels == file->channels &&
                             __builtin_popcount(speakers) == file->channels;
    const bool may_pair = effect->variants[0] && effect->variants[1] &&
                          effect->variants[1]->category == PLUGIN_CATEGORY_PITCH;
    return is_surround && may_pair ? speakers : 0;
}

/// Gives each unit its channels, and returns the number of units.
static uint32_t pair_speakers(stage_unit *units, uint32_t speakers)
{
    uint32_t count = 0;
    for (uint32_t left = speakers; left; count++) {
        const uint32_t speaker = left & -left, partner = speakers_right_of(speaker) & left;
        units[count].rows[0] = (uint32_t)__builtin_popcount(speakers & (speaker - 1));
        units[count].rows[1] = (uint32_t)__builtin_popcount(speakers & (MAX(partner, speaker) - 1));
        left &= ~(speaker | partner);
    }
    return count;
}

static uint32_t latency_frames(const render_stage *stage)
{
    return (uint32_t)stage->units[0].controls[PLUGIN_LATENCY] + tempo_delay_frames(&stage->tempo);
}

/// Such jobs are done sooner than they would reach another core.
static bool only_equalises(const render_stage *stage)
{
    const int dynamics = plugin_find_control(stage->plugin, "dynamics");
    return dynamics >= 0 && timeline_highest(&stage->timeline, (uint32_t)dynamics) == 0;
}

bool stage_init(render_stage *stage, const effect_request *effect, const stage_input *input)
{
    const uint32_t channels = input->channels;
    const uint32_t speakers = speakers_to_pair(effect, input);
    const plugin_class *plugin = stage->plugin = effect_variant(effect, speakers ? 2 : channels);
    const uint32_t most = plugin->channels == 1 || speakers ? BLOCK_MAX_CHANNELS : plugin->channels;
    if (channels > most) {
        return report_error("%s: %s takes at most %u channels, not %u", input->source->reader->path,
                            plugin->label, most, channels);
    }
    const audio_format *file = &input->source->reader->format;
    stage->input = *input;
    stage->ports = plugin_list_ports(plugin);
    stage->rate = file->rate;
    const double seconds = file->frames > 0 || file->frames_are_exact
                               ? (double)file->frames / stage->rate
                               : (double)NAN;
    if (!timeline_init(&stage->timeline, plugin, effect, seconds, input->flac_bits) ||
        !open_side_chain(stage, effect->side_chain_path)) {
        return false;
    }
    stage->units = allocate_or_exit(channels, sizeof *stage->units);
    for (uint32_t i = 0; i < channels; i++) {
        stage->units[i].rows[0] = i;
        stage->units[i].rows[1] = (i + 1) % channels;
    }
    stage->has_pairs = speakers != 0;
    stage->unit_count = stage->has_pairs        ? pair_speakers(stage->units, speakers)
                        : plugin->channels == 1 ? channels
                                                : 1;
    if (input->tempo != 0 && tempo_suits(&stage->timeline) &&
        !tempo_init(&stage->tempo, input->tempo, input->source,
                    (uint32_t[]){channels, stage_output_channels(stage)})) {
        return false;
    }
    stage->oversampling = fmax(stage->tempo.oversampling, 1);
    stage->rate *= stage->oversampling;
    stage->silence = block_new(channels);
    gpu_queues_share_threads(only_equalises(stage) ? 0 : stage->unit_count);
    for (uint32_t i = 0; i < stage->unit_count; i++) {
        if (!init_unit(stage, effect, &stage->units[i])) {
            return false;
        }
    }
    tempo_add_restorers(&stage->tempo, &stage->timeline,
                        (restorer_spec){stage->rate, .latency_frames = latency_frames(stage),
                                        channels, stage_output_channels(stage)});
    return true;
}

/// For how long to play silence after the input, with the controls as they are. That is twice what
/// 90 dB take, since a later plugin may raise the level. A freeze never ends, and is cut.
static int64_t ringing_frames(const render_stage *stage)
{
    const plugin_engine *engine = stage->plugin->engine;
    const float *controls = instance_controls(stage->units[0].instance);
    const bool rings =
        engine->tail_seconds && controls[PLUGIN_ENABLED] > 0 && !stage->input.request->has_tail;
    const double seconds = rings ? engine->tail_seconds(controls) : 0;
    return isfinite(seconds) ? llround(2 * seconds * stage->rate) : 0;
}

bool stage_may_ring(const render_stage *stage)
{
    return ringing_frames(stage) > 0 ||
           (stage->timeline.moves && stage->plugin->engine->tail_seconds);
}

uint32_t stage_output_channels(const render_stage *stage)
{
    return stage->has_pairs ? stage->input.channels
                            : stage->unit_count * stage->ports.audio_outputs;
}

/// A stretch of an input block, and of the block for its output.
typedef struct {
    signal_block input, output;
    uint32_t offset, frames;
} stage_piece;

/// A mono signal feeds both sides of a stereo input.
static float *row_for(const render_stage *stage, uint32_t unit, const plugin_port *port,
                      const stage_piece *piece)
{
    const uint32_t channels = stage->plugin->channels;
    const uint32_t *rows = stage->units[unit].rows;
    if (port->info->kind == PORT_AUDIO_OUT) {
        return block_row(&piece->output, stage->has_pairs
                                             ? rows[port->slot]
                                             : unit * stage->ports.audio_outputs + port->slot);
    }
    return port->slot < channels
               ? block_row(&piece->input, rows[port->slot] % piece->input.channels)
               : block_row(&stage->side, (port->slot - channels) % stage->side.channels);
}

static void run_unit(render_stage *stage, uint32_t unit, const stage_piece *piece)
{
    plugin_instance *instance = stage->units[unit].instance;
    const uint32_t *rows = stage->units[unit].rows;
    for (uint32_t i = 0; i < stage->ports.audio_inputs + stage->ports.audio_outputs; i++) {
        const plugin_port *port = &stage->ports.at[i];
        const bool is_spare = stage->has_pairs && port->slot == 1 && rows[0] == rows[1];
        const bool is_dropped =
            port->info->kind == PORT_AUDIO_OUT && (is_spare || !piece->output.samples);
        instance_connect(instance, i,
                         is_dropped ? NULL : row_for(stage, unit, port, piece) + piece->offset);
    }
    instance_run(instance, piece->frames);
}

void stage_hear(render_stage *stage, uint32_t unit, const signal_block *block, uint32_t offset,
                uint32_t frames)
{
    run_unit(stage, unit, &(stage_piece){*block, .offset = offset, .frames = frames});
}

/// Controls are read on a grid of the file's own frames, whatever the blocks are.
static void run_block(render_stage *stage, stage_piece piece)
{
    for (; piece.offset < piece.input.frames; piece.offset += piece.frames) {
        const uint32_t past_step = (uint32_t)(stage->frames_run % AUTOMATION_STEP_FRAMES);
        const double seconds = (double)(stage->frames_run - past_step) / stage->rate;
        piece.frames = piece.input.frames - piece.offset;
        if (stage->timeline.moves) {
            piece.frames = MIN(piece.frames, AUTOMATION_STEP_FRAMES - past_step);
        }
        for (uint32_t unit = 0; unit < stage->unit_count; unit++) {
            timeline_read(&stage->timeline, seconds, latency_frames(stage) / stage->rate,
                          stage->units[unit].controls);
            run_unit(stage, unit, &piece);
        }
        stage->frames_run += piece.frames;
    }
}

/// Sends the output of a block, less what still belongs to the latency. False once no more is
/// wanted, or after an error.
static bool play_block(render_stage *stage, signal_block input)
{
    stage_piece piece = {input};
    if (stage->out && !fifo_claim(stage->out, &piece.output)) {
        return false;
    }
    if (stage->side_chain.reader && !source_read(&stage->side_chain, &stage->side, input.frames)) {
        stage->has_failed = true;
        return false;
    }
    const uint32_t dropped =
        (uint32_t)CLAMP(latency_frames(stage) - stage->frames_run, 0, input.frames);
    run_block(stage, piece);
    tempo_restore(&stage->tempo, &input, &piece.output);
    if (stage->out) {
        piece.output.samples += dropped;
        piece.output.frames = input.frames - dropped;
        fifo_send(stage->out, piece.output);
    }
    return true;
}

static void read_meters(render_stage *stage)
{
    const int measure = plugin_find_control(stage->plugin, "measure");
    for (uint32_t i = 0; i < stage->unit_count && !stage->has_readings; i++) {
        stage_unit *unit = &stage->units[i];
        if (measure >= 0) { // On Hold, FLAC Size closes its last frame
            unit->controls[measure] = 0;
            run_unit(stage, i, &(stage_piece){stage->silence, .frames = 1});
        }
        memcpy(unit->readings, unit->controls, sizeof unit->readings);
    }
    stage->has_readings = true;
}

static void *play(void *context)
{
    render_stage *stage = context;
    bool goes_on = true;
    for (signal_block block; goes_on && fifo_receive(stage->in, &block);) {
        const double own_frames = (double)stage->input.source->frames * stage->oversampling;
        if (stage->out && (double)stage->frames_run >= own_frames) { // A tail has begun
            read_meters(stage);
        }
        goes_on = play_block(stage, block);
    }
    fifo_close(stage->in);
    read_meters(stage);
    const int64_t lengths[] = {latency_frames(stage), ringing_frames(stage)};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        signal_block block = stage->silence;
        for (int64_t left = lengths[i]; goes_on && left > 0; left -= block.frames) {
            block.frames = (uint32_t)MIN(left, BLOCK_FRAMES);
            goes_on = play_block(stage, block);
        }
    }
    if (stage->out) {
        fifo_close(stage->out);
    }
    return NULL;
}

void stage_start(render_stage *stage, block_fifo *in, block_fifo *out)
{
    tempo_start(&stage->tempo, &in, &out);
    stage->in = in;
    stage->out = out;
    stage->thread = start_thread_or_exit(play, stage);
}

bool stage_join(render_stage *stage)
{
    pthread_join(stage->thread, NULL);
    tempo_join(&stage->tempo);
    return !stage->has_failed;
}

void stage_print_meters(const render_stage *stage, FILE *stream)
{
    for (uint32_t unit = 0; unit < stage->unit_count; unit++) {
        fputs(stage->plugin->label, stream);
        fprintf(stream, stage->unit_count > 1 ? ", channel %u\n" : "\n",
                stage->units[unit].rows[0] + 1);
        for (uint32_t i = 0; i < stage->ports.count; i++) {
            const port_info *port = stage->ports.at[i].info;
            const float value = stage->units[unit].readings[stage->ports.at[i].slot];
            if (port->kind == PORT_CONTROL_OUT) {
                fprintf(stream, "  %-18s %s%s%s\n", port->symbol, port_value_text(port, value).text,
                        port->unit == UNIT_NONE ? "" : " ", port_unit_symbol(port->unit));
            }
        }
    }
}

void stage_release(render_stage *stage)
{
    for (uint32_t i = 0; i < stage->unit_count; i++) {
        instance_free(stage->units[i].instance);
    }
    free(stage->units);
    free(stage->silence.samples);
    free(stage->side.samples);
    source_close(&stage->side_chain);
    tempo_release(&stage->tempo);
    timeline_release(&stage->timeline);
}
