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
    const char *label = stage->plugin->label;
    const uint32_t wanted = stage->ports.audio_inputs - stage->plugin->channels;
    if (!path) {
        if (wanted > 0) {
            report_error("without --sidechain FILE, the side-chain of %s is silent", label);
        }
        return true;
    }
    if (wanted == 0) {
        return report_error("%s has no side-chain", label);
    }
    if (!source_open(&stage->side_chain, path)) {
        return false;
    }
    const SF_INFO *info = &stage->side_chain.input.info;
    if ((uint32_t)info->channels > wanted) {
        return report_error("%s has %d channels; the side-chain takes at most %u", path,
                            info->channels, wanted);
    }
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
    timeline_read(&stage->timeline, 0, 0, unit->controls);
    lilv_instance_activate(unit->instance);
    lilv_instance_run(unit->instance, 0); // The outputs are then right for a file of no frames too
    return true;
}

bool stage_open(render_stage *stage, const effect_request *effect, plugin_library *library,
                const audio_input *file, uint32_t channels)
{
    const plugin_class *plugin = stage->plugin = effect_variant(effect, channels);
    const uint32_t most = plugin->channels == 1 ? SIGNAL_MAX_CHANNELS : plugin->channels;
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
    stage->silence = signal_new(channels);
    stage->output = signal_new(stage->unit_count * stage->ports.audio_outputs);
    for (uint32_t i = 0; i < stage->unit_count; i++) {
        if (!start_unit(stage, &stage->units[i], library)) {
            return false;
        }
    }
    return true;
}

/// A mono signal feeds both sides of a stereo input.
static float *audio_for(const render_stage *stage, uint32_t unit, const plugin_port *port,
                        const signal_block *input)
{
    const uint32_t channels = stage->plugin->channels;
    const signal_block *side = &stage->side_chain.block;
    if (port->info->kind == PORT_AUDIO_OUT) {
        return signal_channel(&stage->output, unit * stage->ports.audio_outputs + port->slot);
    }
    if (port->slot < channels) {
        return signal_channel(input, (unit * channels + port->slot) % input->channels);
    }
    return side->samples ? signal_channel(side, (port->slot - channels) % side->channels)
                         : stage->silence.samples;
}

static void run_unit(render_stage *stage, uint32_t unit, const signal_block *input, uint32_t offset,
                     uint32_t frames)
{
    LilvInstance *instance = stage->units[unit].instance;
    for (uint32_t i = 0; i < stage->ports.audio_inputs + stage->ports.audio_outputs; i++) {
        lilv_instance_connect_port(instance, i,
                                   audio_for(stage, unit, &stage->ports.at[i], input) + offset);
    }
    lilv_instance_run(instance, frames);
}

static uint32_t stage_latency(const render_stage *stage)
{
    return (uint32_t)stage->units[0].controls[PLUGIN_LATENCY];
}

bool stage_process(render_stage *stage, signal_block *block)
{
    if (stage->side_chain.block.samples && !source_read(&stage->side_chain, block->frames)) {
        return false;
    }
    const uint32_t step = stage->timeline.moves ? AUTOMATION_STEP_FRAMES : SIGNAL_BLOCK_FRAMES;
    for (uint32_t offset = 0; offset < block->frames; offset += step) {
        const double seconds = (double)(stage->frames_run + offset) / stage->rate;
        for (uint32_t unit = 0; unit < stage->unit_count; unit++) {
            timeline_read(&stage->timeline, seconds, stage_latency(stage) / stage->rate,
                          stage->units[unit].controls);
            run_unit(stage, unit, block, offset, MIN(step, block->frames - offset));
        }
    }
    const uint64_t early = stage_latency(stage) - MIN(stage->frames_run, stage_latency(stage));
    const uint32_t dropped = (uint32_t)MIN(early, block->frames);
    stage->frames_run += block->frames;
    *block = (signal_block){stage->output.samples + dropped, stage->output.channels,
                            block->frames - dropped};
    return true;
}

uint32_t stage_end_input(render_stage *stage)
{
    const int measure = plugin_find_control(stage->plugin, "measure");
    for (uint32_t i = 0; i < stage->unit_count; i++) {
        stage_unit *unit = &stage->units[i];
        if (measure >= 0) { // On Hold, FLAC Size closes its last frame
            unit->controls[measure] = 0;
            run_unit(stage, i, &stage->silence, 0, 1);
        }
        memcpy(unit->readings, unit->controls, sizeof unit->readings);
    }
    return stage_latency(stage);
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
    free(stage->output.samples);
    source_close(&stage->side_chain);
    timeline_free(&stage->timeline);
}
