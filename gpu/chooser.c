#include "gpu/chooser.h"

#include "common/util.h"

static const float LIGHT_JOB_NS = 20e3F;     // No round trip costs less
static const float FIRST_PRICE_NS = 50e6F;   // A device takes longer than this to start
static const float PRICE_STEP = 4;           // Trials thin out quickly,
static const float HIGHEST_PRICE_NS = 60e9F; // but a GPU that was busy gets another chance
static const float HEAVIER = 1.5F;           // A job this much heavier voids the lost trial
static const float TOLERANCE = 1.05F;        // A tie changes nothing
static const float ROUND_NS = 20e6F;         // A few large jobs make a round too
static const float KNOCKOUT_NS = 4e6F;       // A round that is lost by this much ends early
static const float SMALLEST_STEP = 0.125F, LARGEST_STEP = 0.5F; // Of the rate, toward a new sample
static const float OUTLIER = 2; // A job that took longer than this was interrupted

enum {
    ROUND_JOBS = 32,
    ROUNDS_TO_LOSE = 3 // The first has cold caches, and one more may meet a hiccup
};

gpu_chooser gpu_chooser_new(void)
{
    return (gpu_chooser){.ns_per_work = 1, .trial_price_ns = FIRST_PRICE_NS};
}

float gpu_chooser_predict_ns(const gpu_chooser *chooser, float work)
{
    return work * chooser->ns_per_work;
}

// Light jobs, as in a pause, go to the CPU one by one and change no verdict. The bar is lower
// than a trial's, so that jobs near it don't alternate.
bool gpu_chooser_picks_gpu(const gpu_chooser *chooser, float work)
{
    return chooser->wants_gpu && gpu_chooser_predict_ns(chooser, work) >= LIGHT_JOB_NS / 2;
}

void gpu_chooser_saw_cpu(gpu_chooser *chooser, float work, float cost_ns)
{
    const float job_ns = gpu_chooser_predict_ns(chooser, work);
    if (job_ns <= 0 || (chooser->wants_gpu && !gpu_chooser_picks_gpu(chooser, work))) {
        return;
    }
    const float step = CLAMP(job_ns / ROUND_NS, SMALLEST_STEP, LARGEST_STEP);
    chooser->ns_per_work *= 1 + step * (MIN(cost_ns / job_ns, OUTLIER) - 1);
    if (chooser->wants_gpu || MIN(job_ns, cost_ns) < LIGHT_JOB_NS) {
        return;
    }
    chooser->heavy_ns += MIN(job_ns, cost_ns);
    chooser->wants_gpu = chooser->heavy_ns >= chooser->trial_price_ns ||
                         (chooser->losing_work > 0 && work > HEAVIER * chooser->losing_work);
}

static void end_round(gpu_chooser *chooser)
{
    const bool lost = chooser->round_gpu_ns > TOLERANCE * chooser->round_cpu_ns;
    chooser->rounds_lost = lost ? chooser->rounds_lost + 1 : 0;
    if (chooser->rounds_lost == ROUNDS_TO_LOSE) {
        chooser->wants_gpu = false;
        chooser->rounds_lost = 0;
        chooser->heavy_ns = 0;
        chooser->losing_work = chooser->round_most_work;
        chooser->trial_price_ns = MIN(PRICE_STEP * chooser->trial_price_ns, HIGHEST_PRICE_NS);
    }
    chooser->round_jobs = 0;
    chooser->round_gpu_ns = chooser->round_cpu_ns = chooser->round_most_work = 0;
}

void gpu_chooser_saw_gpu(gpu_chooser *chooser, float work, float cost_ns)
{
    if (!chooser->wants_gpu) {
        return;
    }
    chooser->round_most_work = MAX(chooser->round_most_work, work);
    chooser->round_gpu_ns += cost_ns;
    chooser->round_cpu_ns += gpu_chooser_predict_ns(chooser, work);
    if (++chooser->round_jobs == ROUND_JOBS || chooser->round_cpu_ns >= ROUND_NS ||
        chooser->round_gpu_ns - chooser->round_cpu_ns >= KNOCKOUT_NS) {
        end_round(chooser);
    }
}
