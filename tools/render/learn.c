#include "tools/render/learn.h"

#include "common/util.h"
#include "plugins/denoise/ports.h"
#include "tools/render/chain.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>

static bool is_not_empty(void *context, const saved_state *saved)
{
    (void)context;
    return saved->text.length > 0;
}

static bool has_profile(const stage_unit *unit)
{
    return state_store_save(instance_state(unit->instance), is_not_empty, NULL);
}

static void hear(render_stage *stage, const signal_block *block, int64_t from, int64_t to,
                 bool learns)
{
    for (uint32_t i = 0; i < stage->unit_count && from < to; i++) {
        stage->units[i].controls[DENOISE_LEARN] = learns;
        stage_hear(stage, i, block, (uint32_t)from, (uint32_t)(to - from));
    }
}

/// Plays the plugins that come before this one, up to the end of the span. Returns the frame that
/// it reached, or -1 after an error.
static int64_t hear_span(render_stage *stage, const effect_request *effect, int64_t from,
                         int64_t to)
{
    render_request *earlier = allocate_or_exit(1, sizeof *earlier);
    *earlier = *stage->input.request;
    earlier->effect_count = (unsigned)(effect - stage->input.request->effects);
    render_chain *chain = chain_new(earlier, stage->input.source->reader->path);
    int64_t now = chain ? 0 : -1;
    if (chain) {
        chain_start(chain);
        for (signal_block block; now < to && chain_receive(chain, &block); now += block.frames) {
            hear(stage, &block, MAX(from - now, 0), MIN(to - now, block.frames), true);
        }
        now = chain_stop(chain) ? now : -1;
    }
    chain_free(chain);
    free(earlier);
    return now;
}

/// Lets go of Learn, and waits for that to take effect. Returns whether any unit has learnt.
static bool end_lesson(render_stage *stage)
{
    for (int64_t left =
             llroundf(stage->units[0].controls[PLUGIN_LATENCY]) + llround(stage->rate / 10);
         left > 0; left -= BLOCK_FRAMES) {
        hear(stage, &stage->silence, 0, BLOCK_FRAMES, false);
    }
    bool has_learnt = false;
    for (uint32_t i = 0; i < stage->unit_count; i++) {
        has_learnt |= state_store_take_change(instance_state(stage->units[i].instance));
        instance_activate(stage->units[i].instance);
    }
    return has_learnt;
}

/// Over a preset's profile, Denoise takes Learn for left on until it has played with it off.
static void release_learn(render_stage *stage)
{
    hear(stage, &stage->silence, 0, 1, false);
    for (uint32_t i = 0; i < stage->unit_count; i++) {
        instance_activate(stage->units[i].instance);
    }
}

static bool learn_span(render_stage *stage, const effect_request *effect)
{
    const char *path = stage->input.source->reader->path;
    if (!request_can_be_repeated(stage->input.request, path)) {
        return report_error("--learn reads the input twice, so that must be a file, not a pipe");
    }
    const double *seconds = effect->learn_seconds;
    const int64_t from = llround(seconds[0] * stage->rate), to = llround(seconds[1] * stage->rate);
    const int64_t reached = hear_span(stage, effect, from, to);
    if (reached >= 0 && reached < to) {
        return report_error("--learn %s goes past the end of %s, at %.3f seconds",
                            effect->learn_span, path,
                            floor(1000 * (double)reached / stage->rate) / 1000);
    }
    return reached >= 0 &&
           (end_lesson(stage) ||
            report_error("--learn %s finds only digital silence in %s; choose a pause that has "
                         "the noise in it",
                         effect->learn_span, path));
}

bool learn_noise(render_stage *stage, const effect_request *effect)
{
    if (stage->plugin->controls != denoise_controls) {
        return true;
    }
    const bool adapts = timeline_highest(&stage->timeline, DENOISE_MODE) == DENOISE_ADAPTIVE;
    if (effect->learn_span && adapts && !stage->timeline.moves) {
        return report_error("Adaptive learns nothing; leave out --learn, or add --set mode=learnt");
    }
    if (effect->learn_span || timeline_highest(&stage->timeline, DENOISE_LEARN) > 0) {
        release_learn(stage);
    }
    if (effect->learn_span) {
        return learn_span(stage, effect);
    }
    return adapts || timeline_highest(&stage->timeline, DENOISE_LEARN) > 0 ||
           has_profile(&stage->units[0]) ||
           report_error("denoise needs --learn FROM:TO, the seconds of a pause with only noise in "
                        "it; or for speech, --set mode=adaptive");
}
