#include "gpu/session/policy.h"

#include "common/util.h"

static const float LIGHT_JOB_NS = 20e3F;     // No round trip costs less
static const float CARRIED_JOB_NS = 50e3F;   // Nor is one that the next job waits for much quicker
static const float FIRST_PRICE_NS = 50e6F;   // A device takes longer than this to start
static const float PATIENCE_NS = 600e6F;     // To start one, move the jobs there and close it
static const float PRICE_STEP = 4;           // Trials thin out quickly,
static const float HIGHEST_PRICE_NS = 60e9F; // but a GPU that was busy gets another chance
static const float HEAVIER = 1.5F;           // A job this much heavier voids the lost trial
static const float TOLERANCE = 1.05F;        // A tie changes nothing
static const float ROUND_NS = 20e6F;         // A few large jobs make a round too
static const float KNOCKOUT_NS = 4e6F;       // A round that is lost by this much ends early
static const float SMALLEST_STEP = 0.125F, LARGEST_STEP = 0.5F; // Of the rate, toward a new sample
static const float PAUSE_SECONDS = 0.04F; // It doubles with each step of lateness
static const float OUTLIER = 2;           // A job that took longer than this was interrupted

enum {
    ROUND_JOBS = 32,
    ROUNDS_TO_LOSE = 3, // The first has cold caches, and one more may meet a hiccup
    MOST_LATENESS = 7   // A pause of five seconds
};

void gpu_policy_init(gpu_policy *policy, _Atomic int64_t *shared_heavy_ns, float jobs_per_second)
{
    *policy = (gpu_policy){
        .ns_per_work = 1,
        .shared_heavy_ns = shared_heavy_ns,
        .trial_price_ns = FIRST_PRICE_NS,
        .jobs_per_second = jobs_per_second,
    };
}

static bool has_lost(const gpu_policy *policy)
{
    return policy->losing_work > 0;
}

void gpu_policy_expect_heavy(gpu_policy *policy)
{
    policy->wants_gpu |= !has_lost(policy);
}

float gpu_policy_predict_ns(const gpu_policy *policy, float work)
{
    return work * policy->ns_per_work;
}

// Light jobs, as in a pause, go to the CPU one by one and change no verdict. The bar is lower
// than a trial's, so that jobs near it don't alternate.
bool gpu_policy_picks_gpu(const gpu_policy *policy, float work)
{
    return policy->wants_gpu && gpu_policy_predict_ns(policy, work) >= LIGHT_JOB_NS / 2;
}

void gpu_policy_saw_cpu(gpu_policy *policy, float work, float cost_ns)
{
    const float job_ns = gpu_policy_predict_ns(policy, work);
    if (job_ns <= 0 || (policy->wants_gpu && !gpu_policy_picks_gpu(policy, work))) {
        return;
    }
    const float step = CLAMP(job_ns / ROUND_NS, SMALLEST_STEP, LARGEST_STEP);
    policy->ns_per_work *= 1 + step * (MIN(cost_ns / job_ns, OUTLIER) - 1);
    if (policy->wants_gpu || MIN(job_ns, cost_ns) < LIGHT_JOB_NS) {
        return;
    }
    const float spent_ns = MIN(job_ns, cost_ns);
    if (has_lost(policy)) {
        policy->heavy_ns += spent_ns;
        policy->wants_gpu =
            policy->heavy_ns >= policy->trial_price_ns || work > HEAVIER * policy->losing_work;
    } else if (policy->is_patient && policy->heavy_ns < PATIENCE_NS &&
               (float)atomic_load(policy->shared_heavy_ns) < FIRST_PRICE_NS) {
        policy->heavy_ns += spent_ns;
    } else {
        policy->wants_gpu =
            (float)atomic_fetch_add(policy->shared_heavy_ns, (int64_t)spent_ns) + spent_ns >=
            FIRST_PRICE_NS;
    }
}

static void end_round(gpu_policy *policy)
{
    const bool lost = policy->round_gpu_ns > TOLERANCE * policy->round_cpu_ns;
    policy->rounds_lost = lost ? policy->rounds_lost + 1 : 0;
    if (policy->rounds_lost == ROUNDS_TO_LOSE) {
        policy->wants_gpu = false;
        policy->rounds_lost = 0;
        policy->heavy_ns = 0;
        policy->losing_work = policy->round_most_work;
        policy->trial_price_ns = MIN(PRICE_STEP * policy->trial_price_ns, HIGHEST_PRICE_NS);
    }
    policy->round_jobs = 0;
    policy->round_gpu_ns = policy->round_cpu_ns = policy->round_most_work = 0;
}

void gpu_policy_saw_gpu(gpu_policy *policy, float work, float cost_ns)
{
    if (!policy->wants_gpu) {
        return;
    }
    policy->round_most_work = MAX(policy->round_most_work, work);
    policy->round_gpu_ns += cost_ns;
    policy->round_cpu_ns += gpu_policy_predict_ns(policy, work);
    if (++policy->round_jobs == ROUND_JOBS || policy->round_cpu_ns >= ROUND_NS ||
        policy->round_gpu_ns - policy->round_cpu_ns >= KNOCKOUT_NS) {
        end_round(policy);
    }
}

// One late result starts no pause: a hiccup must not put a whole mix on the CPU. After that each
// pause is long enough that the wait which ran out adds little to it.
void gpu_policy_saw_result(gpu_policy *policy, bool punctual)
{
    if (punctual) {
        policy->lateness -= policy->lateness > 0;
    } else {
        policy->lateness = MIN(policy->lateness + 1, MOST_LATENESS);
        const float jobs =
            PAUSE_SECONDS * (float)(1U << policy->lateness) * policy->jobs_per_second;
        policy->paused_jobs = policy->lateness > 1 ? MAX((uint32_t)jobs, 2 * policy->lateness) : 0;
    }
}

bool gpu_policy_backs_off(gpu_policy *policy)
{
    const bool paused = policy->paused_jobs > 0;
    policy->paused_jobs -= paused;
    return paused;
}

void gpu_race_saw_round(gpu_race *race, bool on_device, float wait_ns, uint32_t jobs)
{
    const float each_ns = wait_ns / (float)jobs;
    if (on_device) {
        race->rounds_lost = each_ns > race->cpu_wait_ns ? race->rounds_lost + 1 : 0;
    } else {
        race->cpu_wait_ns = MIN(each_ns, race->latest_ns);
        race->latest_ns = each_ns;
        race->slow_ns += each_ns > CARRIED_JOB_NS ? wait_ns : 0;
    }
}

bool gpu_race_wants_gpu(const gpu_race *race)
{
    return race->slow_ns >= PATIENCE_NS && race->cpu_wait_ns > CARRIED_JOB_NS &&
           race->rounds_lost < ROUNDS_TO_LOSE;
}
