// State, notes and devices: VST3 does with them what LV2 does, also in the same host.
#include "common/util.h"
#include "interfaces/lv2/messages.h"
#include "tests/support/factory.h"
#include "tests/support/rig_lv2.h"
#include "tests/support/targets.h"
#include "tests/support/workloads.h"
#include "tests/unit/vst3/host.h"

#include <lv2/atom/forge.h>
#include <lv2/patch/patch.h>
#include <lv2/state/state.h>

#include <stdlib.h>
#include <unistd.h>

enum {
    RATE = 48000,
    BLOCK = 512
};

#define CURVE "Preamp: -3 dB\nFilter 1: ON PK Fc 700 Hz Gain -9 dB Q 1.4\n"

static host_stream stream;

static audio played(rig *host, const audio *in)
{
    rig_activate(host);
    audio out = rig_render(host, in, BLOCK);
    rig_free(host);
    return out;
}

/// Each of three rigs plays the same, and not what it was given. Frees them.
static void assert_all_alike(rig *original, rig *lv2, rig *vst3, double limit_db)
{
    audio in = workload_music(RATE / 2, RATE);
    const uint32_t latency = (uint32_t)*rig_control(original, "latency");
    audio out[] = {played(original, &in), played(lv2, &in), played(vst3, &in)};
    assert_at_most(audio_error_db(&out[1], &out[0], 0), limit_db);
    assert_at_most(audio_error_db(&out[2], &out[1], 0), -299);
    assert_at_least(audio_error_db(&out[0], &in, latency), -40);
    for (size_t i = 0; i < COUNT_OF(out); i++) {
        audio_free(&out[i]);
    }
    audio_free(&in);
}

/// A new rig, with the state of `saving` by way of the Turtle that a project holds.
static rig *reopened_lv2(rig *saving, const char *label)
{
    LV2_URID_Map *map = rig_map_feature.data;
    LV2_URID_Unmap unmap = {NULL, rig_unmap};
    LilvState *saved = must(lilv_state_new_from_instance(
        rig_lv2_plugin(saving), rig_lv2_instance(saving), map, NULL, NULL, NULL, NULL, NULL, NULL,
        LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE, NULL));
    LilvWorld *world = must(lilv_world_new());
    char *turtle = must(lilv_state_to_string(world, map, &unmap, saved, "urn:saved", NULL));
    LilvState *read = must(lilv_state_new_from_string(world, map, turtle));
    rig *loading = factory_rig_lv2(label, RATE);
    lilv_state_restore(read, rig_lv2_instance(loading), NULL, NULL, 0, NULL);
    lilv_state_free(read);
    lilv_state_free(saved);
    lilv_free(turtle);
    lilv_world_free(world);
    return loading;
}

/// A new rig, with the chunk of `saving`, which is freed. The host names its rate only afterwards.
static rig *reopened_vst3(rig *saving, const char *label)
{
    rig *loading = rig_new_vst3(label, 44100);
    const vst3_host *from = saving->plugin;
    vst3_host *to = loading->plugin;
    host_stream_init(&stream, "");
    assert_int_equal((*from->component)->get_state(from->component, host_stream_of(&stream)),
                     V3_OK);
    assert_int_equal((*to->component)->set_state(to->component, host_stream_of(&stream)), V3_OK);
    host_set_rate(to, RATE);
    rig_free(saving);
    return loading;
}

/// As a host's file control does. Returns once the plugin says that its state has changed.
static void choose_file(rig *lv2, const char *path)
{
    uint64_t message[32];
    LV2_Atom_Forge forge;
    LV2_Atom_Forge_Frame object;
    lv2_atom_forge_init(&forge, rig_map_feature.data);
    lv2_atom_forge_set_buffer(&forge, (uint8_t *)message, sizeof message);
    lv2_atom_forge_object(&forge, &object, 0, rig_map(LV2_PATCH__Set));
    lv2_atom_forge_key(&forge, rig_map(LV2_PATCH__property));
    lv2_atom_forge_urid(&forge, rig_map(STATE_URI_FILE));
    lv2_atom_forge_key(&forge, rig_map(LV2_PATCH__value));
    lv2_atom_forge_path(&forge, path, (uint32_t)strlen(path));
    rig_lv2_send(lv2, (const LV2_Atom *)message);
    do {
        clock_sleep_ns(1000000);
        lv2->interface->run(lv2, 0);
    } while (!rig_lv2_received(lv2));
}

static void a_project_holds_its_curve_when_the_file_is_gone(void **state)
{
    (void)state;
    char path[] = "/tmp/\"\"\" \\ Bj\xF6rk's .\nXXXXXX"; // No name may break a project
    const int file = mkstemp(path);
    assert_int_equal(write(file, CURVE, strlen(CURVE)), strlen(CURVE));
    close(file);
    rig *lv2 = factory_rig_lv2("bank_stereo", RATE), *vst3 = rig_new_vst3("bank_stereo", RATE);
    choose_file(lv2, path);
    unlink(path);

    char chunk[256];
    snprintf(chunk, sizeof chunk, "warpfx 1 %08zu\nstate=1 \n" CURVE, strlen("state=1 \n" CURVE));
    host_stream_init(&stream, chunk);
    const vst3_host *host = vst3->plugin;
    assert_int_equal((*host->component)->set_state(host->component, host_stream_of(&stream)),
                     V3_OK);
    assert_all_alike(lv2, reopened_lv2(lv2, "bank_stereo"), reopened_vst3(vst3, "bank_stereo"),
                     -299);
}

static rig *taught(rig *denoise)
{
    audio noise = audio_silence(2, RATE, RATE);
    audio_add_noise(&noise, 0.1F, 3);
    rig_set(denoise, "learn=1 control_timing=1");
    rig_run(denoise, &noise, &noise, BLOCK);
    rig_set(denoise, "learn=0");
    rig_run(denoise, &noise, &noise, BLOCK);
    rig_set(denoise, "control_timing=0");
    audio_free(&noise);
    return denoise;
}

static void a_project_holds_its_noise_profile(void **state)
{
    (void)state;
    rig *lv2 = taught(factory_rig_lv2("denoise_stereo", RATE));
    rig *vst3 = taught(rig_new_vst3("denoise_stereo", RATE));
    // The text holds thousandths of a dB.
    assert_all_alike(lv2, reopened_lv2(lv2, "denoise_stereo"),
                     reopened_vst3(vst3, "denoise_stereo"), -70);
}

static void notes_and_the_pedal_act_at_their_frames(void **state)
{
    (void)state;
    rig *vst3 = rig_new_vst3("resynth_stereo", RATE), *own = rig_new("resynth_stereo", RATE);
    vst3_host *host = vst3->plugin;
    struct v3_midi_mapping **mapping = NULL;
    (*host->controller)->query_interface(host->controller, v3_midi_mapping_iid, (void **)&mapping);
    v3_param_id pedal = 0;
    assert_int_equal((*mapping)->get_midi_controller_assignment(mapping, 0, 0, 64, &pedal), V3_OK);
    (*mapping)->unref(mapping);
    rig_set(vst3, "midi=2 lead_level=-60");
    rig_set(own, "midi=2 lead_level=-60");
    vst3->interface->run(vst3, 0);
    host_add_point(host, pedal, 0, 1);
    host->notes.at[0] = (struct v3_event){
        .sample_offset = 5000, .type = V3_EVENT_NOTE_ON, .note_on = {.pitch = 64, .velocity = 1}};
    host->notes.at[1] = (struct v3_event){
        .sample_offset = 5000, .type = V3_EVENT_NOTE_OFF, .note_off = {.pitch = 64}};
    host->notes.count = 2;

    audio in = audio_silence(2, RATE / 2, RATE);
    audio_add_sine(&in, 0.3F, 220);
    audio got = rig_render(vst3, &in, in.frames);
    const audio before = audio_part(&in, 0, 5000), after = audio_part(&in, 5000, in.frames);
    instance_midi(own->plugin, (const uint8_t[]){0xB0, 64, 127}, 3);
    rig_run(own, &before, &before, BLOCK);
    instance_midi(own->plugin, (const uint8_t[]){0x90, 64, 127}, 3);
    instance_midi(own->plugin, (const uint8_t[]){0x80, 64, 0}, 3);
    rig_run(own, &after, &after, BLOCK);
    assert_at_most(audio_error_db(&got, &in, 0), -299);
    assert_at_least(audio_level_db(&got), -25);
    audio_free(&in);
    audio_free(&got);
    rig_free(vst3);
    rig_free(own);
}

static void the_three_interfaces_share_a_device_and_outlive_each_other(void **state)
{
    const test_target *target = *state;
    const workload *load = &workloads[0];
    target_enter(target);
    rig *rigs[] = {rig_new_vst3(load->label, RATE), rig_new_ladspa(load->label, RATE),
                   factory_rig_lv2(load->label, RATE)};
    target_enter(NULL);
    rig *own = workload_rig(load, RATE);
    audio in = workload_music(8 * BLOCK, RATE);
    for (size_t first = 0; first < COUNT_OF(rigs); first++) {
        audio wanted = rig_render(own, &in, BLOCK);
        for (size_t i = first; i < COUNT_OF(rigs); i++) {
            rig_set(rigs[i], load->settings);
            audio got = rig_render(rigs[i], &in, BLOCK);
            assert_int_equal(*rig_control(rigs[i], "active_backend"), target->backend);
            assert_at_most(audio_error_db(&got, &wanted, 0), -100);
            audio_free(&got);
        }
        audio_free(&wanted);
        rig_free(rigs[first]);
    }
    audio_free(&in);
    rig_free(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_project_holds_its_curve_when_the_file_is_gone),
        cmocka_unit_test(a_project_holds_its_noise_profile),
        cmocka_unit_test(notes_and_the_pedal_act_at_their_frames),
    };
    const struct CMUnitTest on_devices[] = {
        cmocka_unit_test(the_three_interfaces_share_a_device_and_outlive_each_other),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed + run_on_every_device(on_devices) != 0;
}
