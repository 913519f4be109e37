// Every plugin is the same through LV2 and LADSPA, and its table says all that hosts show.
#include "tests/support/check.h"
#include "tests/support/factory.h"

#include <string.h>

enum {
    RATE = 48000
};

static void ladspa_has_the_same_ports_and_defaults_as_lv2(void **state)
{
    (void)state;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        rig *lv2 = factory_rig_lv2((*plugin)->label, RATE);
        rig *ladspa = rig_new_ladspa((*plugin)->label, RATE);
        assert_int_equal(ladspa->inputs, lv2->inputs);
        assert_int_equal(ladspa->outputs, lv2->outputs);
        assert_int_equal(ladspa->control_count, lv2->control_count);
        for (uint32_t i = 0; i < lv2->control_count; i++) {
            assert_string_equal(ladspa->symbols[i], lv2->symbols[i]);
            if (plugin_find_control(*plugin, lv2->symbols[i]) >= 0 &&
                ladspa->values[i] != lv2->values[i]) {
                fail_msg("%s: %s defaults to %.9g in LV2 and %.9g in LADSPA", (*plugin)->label,
                         lv2->symbols[i], (double)lv2->values[i], (double)ladspa->values[i]);
            }
        }
        rig_free(lv2);
        rig_free(ladspa);
    }
}

static audio render_preset(rig *host, const plugin_class *plugin, const preset *settings,
                           const audio *in, uint32_t block_frames)
{
    factory_apply(host, plugin, settings);
    rig_set(host, "backend=1");
    audio out = rig_render(host, in, block_frames);
    rig_free(host);
    return out;
}

static void ladspa_gives_the_same_samples_as_lv2(void **state)
{
    (void)state;
    audio in = audio_silence(PLUGIN_MAX_INPUTS, RATE, RATE);
    audio_add_noise(&in, 0.1F, 1);
    audio_add_sine(&in, 0.3F, 330);
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        const char *label = (*plugin)->label;
        const preset_list *presets = factory_presets(*plugin);
        for (const preset *entry = presets->at; entry < presets->at + presets->count; entry++) {
            audio lv2 = render_preset(factory_rig_lv2(label, RATE), *plugin, entry, &in, 512);
            audio ladspa = render_preset(rig_new_ladspa(label, RATE), *plugin, entry, &in, 333);
            if (audio_error_db(&ladspa, &lv2, 0) > -299) {
                fail_msg("%s, %s: %.1f dB apart", label, entry->name.text,
                         audio_error_db(&ladspa, &lv2, 0));
            }
            assert_at_least(audio_level_db(&lv2), -100);
            audio_free(&lv2);
            audio_free(&ladspa);
        }
    }
    audio_free(&in);
}

static void each_port_has_its_own_name_and_each_control_a_comment(void **state)
{
    (void)state;
    for (const plugin_class *const *plugin = plugin_bundle; *plugin; plugin++) {
        const plugin_ports ports = plugin_list_ports(*plugin);
        for (uint32_t i = 0; i < ports.count; i++) {
            const port_info *port = ports.at[i].info;
            for (uint32_t earlier = 0; earlier < i; earlier++) {
                assert_string_not_equal(port->name, ports.at[earlier].info->name);
                assert_string_not_equal(port->symbol, ports.at[earlier].info->symbol);
            }
            if (port->kind == PORT_CONTROL_IN || port->kind == PORT_CONTROL_OUT) {
                assert_true(port->comment && strlen(port->comment) > 0);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ladspa_has_the_same_ports_and_defaults_as_lv2),
        cmocka_unit_test(ladspa_gives_the_same_samples_as_lv2),
        cmocka_unit_test(each_port_has_its_own_name_and_each_control_a_comment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
