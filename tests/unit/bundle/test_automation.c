// No change of a control or a preset clicks: under a 200 Hz sine at -12 dBFS, the output above
// 3 kHz stays under -70 dBFS. Each change comes at a crest of the sine, where a step is largest.
#include "common/util.h"
#include "tests/support/check.h"
#include "tests/support/factory.h"

#include <math.h>
#include <stdlib.h>

enum {
    RATE = 48000,
    SINE_HZ = 200,
    PIECE_FRAMES = RATE / 25, // Whole periods of the sine, and no multiple of an engine's hop
    SETTLING_PIECES = 3,      // After the latency; any glide is faint by then
    SECTIONS = 12             // A Butterworth high-pass of order 24
};

static const double CLICK_HZ = 3000;
static const double CLICK_LIMIT_DB = -70;

typedef struct {
    const plugin_class *plugin;
    rig *host;
    audio sine, in, out;
    double filter_state[PLUGIN_MAX_OUTPUTS][SECTIONS][2];
    unsigned clicks;
} listener;

/// The highest sample of a channel's latest piece, above CLICK_HZ.
static double treble_peak(listener *self, uint32_t channel)
{
    double piece[PIECE_FRAMES];
    for (int i = 0; i < PIECE_FRAMES; i++) {
        piece[i] = (double)self->out.at[channel][i] + 1e-20; // The offset keeps denormals away
    }
    const double angle = 2 * M_PI * CLICK_HZ / RATE;
    for (int section = 0; section < SECTIONS; section++) {
        const double alpha = sin(angle) * sin(M_PI * (2 * section + 1) / (4 * SECTIONS));
        const double b = (1 + cos(angle)) / 2 / (1 + alpha);
        const double a1 = -2 * cos(angle) / (1 + alpha), a2 = (1 - alpha) / (1 + alpha);
        double *state = self->filter_state[channel][section];
        double z0 = state[0], z1 = state[1];
        for (int i = 0; i < PIECE_FRAMES; i++) {
            const double x = b * piece[i] + 1e-20;
            piece[i] = x + z0;
            z0 = z1 - 2 * x - a1 * piece[i];
            z1 = x - a2 * piece[i];
        }
        state[0] = z0;
        state[1] = z1;
    }
    double peak = 0;
    for (int i = 0; i < PIECE_FRAMES; i++) {
        assert_true(isfinite(piece[i]));
        peak = MAX(peak, fabs(piece[i]));
    }
    return peak;
}

static double play_piece_db(listener *self)
{
    rig_run(self->host, &self->in, &self->out, PIECE_FRAMES);
    double peak = 1e-15;
    for (uint32_t channel = 0; channel < self->out.channels; channel++) {
        peak = fmax(peak, treble_peak(self, channel));
    }
    return 20 * log10(peak);
}

/// Plays until the latest change has come out and settled, and returns the treble's peak.
static double settle_db(listener *self)
{
    const float *latency = rig_control(self->host, "latency");
    double peak_db = -300;
    for (int piece = 0; piece <= (int)*latency / PIECE_FRAMES + SETTLING_PIECES; piece++) {
        peak_db = fmax(peak_db, play_piece_db(self));
    }
    return peak_db;
}

static void judge_change(listener *self, const char *from_preset, const char *what, const char *to)
{
    const double peak_db = settle_db(self);
    if (peak_db > CLICK_LIMIT_DB) {
        print_error("%s, %s: %s to %s clicks at %.1f dBFS\n", self->plugin->label, from_preset,
                    what, to, peak_db);
        self->clicks++;
    }
}

static listener *listener_new(const plugin_class *plugin)
{
    listener *self = must(calloc(1, sizeof *self));
    self->plugin = plugin;
    self->host = rig_new(plugin->label, RATE);
    rig_set(self->host, "backend=1");
    self->sine = audio_silence(1, 2 * PIECE_FRAMES, RATE);
    audio_add_sine(&self->sine, 0.2512F, SINE_HZ);
    self->in = audio_part(&self->sine, RATE / SINE_HZ / 4, PIECE_FRAMES);
    self->out = audio_silence(self->host->outputs, PIECE_FRAMES, RATE);
    settle_db(self); // The sine's own start, which long filters spread in time
    settle_db(self);
    return self;
}

/// Returns the number of clicks.
static unsigned listener_free(listener *self)
{
    const unsigned clicks = self->clicks;
    rig_free(self->host);
    audio_free(&self->sine);
    audio_free(&self->out);
    free(self);
    return clicks;
}

static void jump_to_each_end_and_back(listener *self, const char *preset_name,
                                      const port_info *port)
{
    float *control = rig_control(self->host, port->symbol);
    const float stops[] = {port->maximum, port->minimum, *control};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        if (*control != stops[i]) {
            *control = stops[i];
            judge_change(self, preset_name, port->symbol, port_value_text(port, stops[i]).text);
        }
    }
}

static void any_control_may_jump(void **state)
{
    (void)state;
    unsigned clicks = 0;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        const plugin_ports ports = plugin_list_ports(*plugin);
        const preset_list *presets = factory_presets(*plugin);
        listener *self = listener_new(*plugin);
        for (unsigned p = 0; p < ((*plugin)->channels == 2 ? presets->count : 1); p++) {
            factory_apply(self->host, *plugin, &presets->at[p]);
            settle_db(self);
            for (const plugin_port *port = ports.at; port < ports.at + ports.count; port++) {
                if (port->info->kind == PORT_CONTROL_IN && port->slot != PLUGIN_BACKEND) {
                    jump_to_each_end_and_back(self, presets->at[p].name.text, port->info);
                }
            }
        }
        clicks += listener_free(self);
    }
    assert_int_equal(clicks, 0);
}

static void presets_may_be_switched_while_playing(void **state)
{
    (void)state;
    unsigned clicks = 0;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        const preset_list *presets = factory_presets(*plugin);
        listener *self = listener_new(*plugin);
        const preset *from = presets->at;
        uint64_t seed = (*plugin)->ladspa_id;
        for (unsigned i = 0; i < 3 * presets->count; i++) { // Each in turn, then at random
            const unsigned any = (unsigned)random_between(&seed, 0, presets->count);
            const preset *to = &presets->at[i < presets->count ? i : any];
            factory_apply(self->host, *plugin, to);
            judge_change(self, from->name.text, "switching", to->name.text);
            from = to;
        }
        clicks += listener_free(self);
    }
    assert_int_equal(clicks, 0);
}

static void bypass_returns_the_input_with_the_same_latency(void **state)
{
    (void)state;
    audio in = audio_silence(PLUGIN_MAX_INPUTS, RATE, RATE);
    audio_add_noise(&in, 0.25F, 2);
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        rig *host = rig_new((*plugin)->label, RATE);
        const preset_list *presets = factory_presets(*plugin);
        factory_apply(host, *plugin, &presets->at[presets->count - 1]);
        audio out = rig_render(host, &in, 256);
        const float latency = *rig_control(host, "latency");
        rig_set(host, "enabled=0");
        rig_run(host, &in, &out, 256);
        rig_run(host, &in, &out, 256);
        assert_true(*rig_control(host, "latency") == latency);
        audio main_in = in;
        main_in.channels = (*plugin)->channels;
        assert_at_most(audio_error_db(&out, &main_in, (uint32_t)latency), -299);
        audio_free(&out);
        rig_free(host);
    }
    audio_free(&in);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_control_may_jump),
        cmocka_unit_test(presets_may_be_switched_while_playing),
        cmocka_unit_test(bypass_returns_the_input_with_the_same_latency),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
