#include "tests/support/take.h"

#include "tests/support/targets.h"

static float final_size_digits(rig *meter, double rate)
{
    audio silence = audio_silence(2, TAKE_BLOCK, rate);
    rig_set(meter, "measure=0");
    rig_run(meter, &silence, &silence, TAKE_BLOCK);
    audio_free(&silence);
    assert_true(*rig_control(meter, "size_mb") > 0);
    return *rig_control(meter, "size_digits");
}

take take_record(rig *plugin, const audio *in, void (*before_act)(rig *plugin, int act))
{
    take result = {audio_silence(plugin->outputs, in->frames, in->rate)};
    const uint32_t act_frames = in->frames / TAKE_ACTS + 1;
    for (int act = 0; act < TAKE_ACTS; act++) {
        const audio part = audio_part(in, (uint32_t)act * act_frames, act_frames);
        const audio out = audio_part(&result.sound, (uint32_t)act * act_frames, act_frames);
        if (before_act) {
            before_act(plugin, act);
        }
        rig_run(plugin, &part, &out, TAKE_BLOCK);
    }
    if (rig_find_control(plugin, "size_digits")) {
        result.size_digits = final_size_digits(plugin, in->rate);
    }
    result.gpu_share = *rig_control(plugin, "gpu_share");
    result.active = (backend_id)*rig_control(plugin, "active_backend");
    rig_free(plugin);
    return result;
}

void take_assert_all_on(const take *got, backend_id backend)
{
    assert_int_equal(got->active, backend);
    assert_true(got->gpu_share == 1);
}

void take_assert_as_on_the_cpu(take *got, const workload *load, const audio *in)
{
    target_enter(NULL);
    take wanted = take_record(workload_rig(load, in->rate), in, NULL);
    assert_at_most(audio_error_db(&got->sound, &wanted.sound, 0), -100);
    assert_int_equal(got->size_digits, wanted.size_digits);
    audio_free(&got->sound);
    audio_free(&wanted.sound);
}
