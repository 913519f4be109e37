#include "gpu/chooser.h"

#include "common/util.h"

static const float LIGHT_JOB_NS = 20e3F;     // No round trip costs less
static const float FIRST_PRICE_NS = 50e6F;   // A device takes longer than this to start
static const float PRICE_STEP = 4;           // Trials thin out quickly,
static const float HIGHEST_PRICE_NS = 60e9F; // but a GPU that was busy gets another chance
static const float HEAVIER = 1.5F;           // Jobs this much heavier void the lost trials
static const float TOLERANCE = 1.05F;        // A tie changes nothing
static const float ROUND_NS = 20e6F;         // A few large jobs make a round too
static const float RATE_STEP = 0.125F;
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

static void calibrate(gpu_chooser *chooser, float ns_per_work)
{
    const float step = chooser->calibrated ? RATE_STEP : 1;
    if (chooser->calibrated) {
        ns_per_work = MIN(ns_per_work, OUTLIER * chooser->ns_per_work);
    }
    chooser->ns_per_work += step * (ns_per_work - chooser->ns_per_work);
    chooser->calibrated = true;
}

void gpu_chooser_saw_cpu(gpu_chooser *chooser, float work, float cost_ns)
{
    if (work > 0) {
        calibrate(chooser, MAX(cost_ns, 1) / work);
    }
    const float job_ns = gpu_chooser_predict_ns(chooser, work);
    if (chooser->wants_gpu || job_ns < LIGHT_JOB_NS) {
        return;
    }
    // Only jobs much heavier than those that lost pay the full way to a trial at the first price.
    const bool heavier = job_ns > HEAVIER * chooser->losing_job_ns;
    chooser->heavy_ns += heavier ? job_ns * chooser->trial_price_ns / FIRST_PRICE_NS : job_ns;
    chooser->wants_gpu = chooser->heavy_ns >= chooser->trial_price_ns;
}

static void end_round(gpu_chooser *chooser)
{
    const bool lost = chooser->round_gpu_ns > TOLERANCE * chooser->round_cpu_ns;
    chooser->rounds_lost = lost ? chooser->rounds_lost + 1 : 0;
    if (chooser->rounds_lost == ROUNDS_TO_LOSE) {
        chooser->wants_gpu = false;
        chooser->rounds_lost = 0;
        chooser->heavy_ns = 0;
        chooser->losing_job_ns = chooser->round_cpu_ns / (float)chooser->round_jobs;
        chooser->trial_price_ns = MIN(PRICE_STEP * chooser->trial_price_ns, HIGHEST_PRICE_NS);
    }
    chooser->round_jobs = 0;
    chooser->round_gpu_ns = chooser->round_cpu_ns = 0;
}

void gpu_chooser_saw_gpu(gpu_chooser *chooser, float work, float cost_ns)
{
    if (!chooser->wants_gpu) {
        return;
    }
    chooser->round_gpu_ns += cost_ns;
    chooser->round_cpu_ns += gpu_chooser_predict_ns(chooser, work);
    if (++chooser->round_jobs == ROUND_JOBS || chooser->round_cpu_ns >= ROUND_NS) {
        end_round(chooser);
    }
}
