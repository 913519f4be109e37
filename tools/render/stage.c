#include "tools/render/stage.h"

#include "common/plugin/port_text.h"
#include "common/util.h"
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
    if (!source_open(&stage->side_chain, path)) {
        return false;
    }
    const SF_INFO *info = &stage->side_chain.input.info;
    if ((uint32_t)info->channels > wanted) {
        return report_error("%s has %d channels; the side-chain takes at most %u", path,
                            info->channels, wanted);
    }
    stage->side = block_new((uint32_t)info->channels);
    return info->samplerate == stage->rate ||
           report_error("%s is at %d Hz, and the input at %.0f Hz; resample one of them", path,
                        info->samplerate, stage->rate);
}

static bool start_unit(render_stage *stage, stage_unit *unit, plugin_library *library)
{
    unit->instance = library_instantiate(library, stage->plugin, stage->rate);
    if (!unit->instance) {
        return false;
    }
    for (uint32_t i = 0; i < stage->ports.count; i++) {
        const plugin_port *port = &stage->ports.at[i];
        if (port->info->kind == PORT_CONTROL_IN || port->info->kind == PORT_CONTROL_OUT) {
            lilv_instance_connect_port(unit->instance, i, &unit->controls[port->slot]);
        }
    }
    static float timing = CONTROLS_WITH_AUDIO;
    lilv_instance_connect_port(
        unit->instance, (uint32_t)plugin_find_port(&stage->ports, PLUGIN_TIMING_SYMBOL), &timing);
    timeline_read(&stage->timeline, 0, 0, unit->controls);
    lilv_instance_activate(unit->instance);
    lilv_instance_run(unit->instance, 0); // The outputs are then right for a file of no frames too
    return true;
}

bool stage_open(render_stage *stage, const effect_request *effect, plugin_library *library,
                const audio_input *file, uint32_t channels)
{
    const plugin_class *plugin = stage->plugin = effect_variant(effect, channels);
    const uint32_t most = plugin->channels == 1 ? BLOCK_MAX_CHANNELS : plugin->channels;
    if (channels > most) {
        return report_error("%s takes at most %u channels, not %u", plugin->label, most, channels);
    }
    stage->ports = plugin_list_ports(plugin);
    stage->rate = file->info.samplerate;
    const double seconds =
        file->length_known ? (double)file->info.frames / stage->rate : (double)NAN;
    if (!timeline_build(&stage->timeline, plugin, effect, library, seconds) ||
        !open_side_chain(stage, effect->side_chain_path)) {
        return false;
    }
    stage->unit_count = plugin->channels == 1 ? channels : 1;
    stage->units = allocate_or_exit(stage->unit_count, sizeof *stage->units);
    stage->silence = block_new(channels);
    for (uint32_t i = 0; i < stage->unit_count; i++) {
        if (!start_unit(stage, &stage->units[i], library)) {
            return false;
        }
    }
    return true;
}

uint32_t stage_output_channels(const render_stage *stage)
{
    return stage->unit_count * stage->ports.audio_outputs;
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
    if (port->info->kind == PORT_AUDIO_OUT) {
        return block_row(&piece->output, unit * stage->ports.audio_outputs + port->slot);
    }
    return port->slot < channels
               ? block_row(&piece->input, (unit * channels + port->slot) % piece->input.channels)
               : block_row(&stage->side, (port->slot - channels) % stage->side.channels);
}

static void run_unit(render_stage *stage, uint32_t unit, const stage_piece *piece)
{
    LilvInstance *instance = stage->units[unit].instance;
    for (uint32_t i = 0; i < stage->ports.audio_inputs + stage->ports.audio_outputs; i++) {
        float *row = row_for(stage, unit, &stage->ports.at[i], piece);
        lilv_instance_connect_port(instance, i, row + piece->offset);
    }
    lilv_instance_run(instance, piece->frames);
}

static uint32_t latency_frames(const render_stage *stage)
{
    return (uint32_t)stage->units[0].controls[PLUGIN_LATENCY];
}

/// Controls are read on a grid of the file's own frames, whatever the blocks are.
static void run_block(render_stage *stage, stage_piece piece)
{
    for (; piece.offset < piece.input.frames; piece.offset += piece.frames) {
        const uint32_t past_step = stage->frames_run % AUTOMATION_STEP_FRAMES;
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

/// Sends the output of a block, less what still belongs to the latency.
static bool play_block(render_stage *stage, stage_piece piece, block_relay *out)
{
    const uint32_t frames = piece.input.frames;
    if (stage->side_chain.input.path && !source_read(&stage->side_chain, &stage->side, frames)) {
        return false;
    }
    const uint64_t early = latency_frames(stage) - MIN(stage->frames_run, latency_frames(stage));
    const uint32_t dropped = (uint32_t)MIN(early, frames);
    run_block(stage, piece);
    piece.output.samples += dropped;
    piece.output.frames = frames - dropped;
    relay_send(out, piece.output);
    return true;
}

static void read_meters(render_stage *stage, signal_block scratch)
{
    const int measure = plugin_find_control(stage->plugin, "measure");
    for (uint32_t i = 0; i < stage->unit_count; i++) {
        stage_unit *unit = &stage->units[i];
        if (measure >= 0) { // On Hold, FLAC Size closes its last frame
            unit->controls[measure] = 0;
            run_unit(stage, i, &(stage_piece){stage->silence, scratch, .frames = 1});
        }
        memcpy(unit->readings, unit->controls, sizeof unit->readings);
    }
}

bool stage_play(render_stage *stage, block_relay *in, block_relay *out)
{
    stage_piece piece = {0};
    while (relay_claim(out, &piece.output) && relay_receive(in, &piece.input)) {
        if (!play_block(stage, piece, out)) {
            return false;
        }
    }
    if (relay_claim(out, &piece.output)) {
        read_meters(stage, piece.output);
    }
    piece.input = stage->silence;
    for (uint32_t left = latency_frames(stage); left > 0 && relay_claim(out, &piece.output);
         left -= piece.input.frames) {
        piece.input.frames = MIN(left, BLOCK_FRAMES);
        if (!play_block(stage, piece, out)) {
            return false;
        }
    }
    return true;
}

void stage_print_meters(const render_stage *stage, FILE *stream)
{
    for (uint32_t unit = 0; unit < stage->unit_count; unit++) {
        fputs(stage->plugin->label, stream);
        fprintf(stream, stage->unit_count > 1 ? ", channel %u\n" : "\n", unit + 1);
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

void stage_close(render_stage *stage)
{
    for (uint32_t i = 0; i < stage->unit_count && stage->units[i].instance; i++) {
        lilv_instance_deactivate(stage->units[i].instance);
        lilv_instance_free(stage->units[i].instance);
    }
    free(stage->units);
    free(stage->silence.samples);
    free(stage->side.samples);
    source_close(&stage->side_chain);
    timeline_free(&stage->timeline);
}
