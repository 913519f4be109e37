#include "tests/reference/bank.h"

#include "common/util.h"
#include "plugins/bank/dynamics/gain_math.h"

#include <stdlib.h>
#include <string.h>

static double power[BANK_CHANNELS][BANK_MAX_TICKS][BANK_BAND_SLOTS + BANK_SLIDER_SLOTS];
static double weights[BANK_CHANNELS][BANK_MAX_KNOTS][BANK_BAND_SLOTS];

static double suppressed[BANK_CHANNELS][BANK_MAX_TICKS][BANK_SUPPRESSOR_SLOTS];

static const float *audio_of(const bank_job *job, size_t channel)
{
    return (const float *)(job + 1) + channel * job->input_stride;
}

static void measure(const bank_job *job, const float *constants, const bank_detector *detector,
                    uint32_t channel)
{
    for (uint32_t band = 0; band < detector->bands; band++) {
        for (size_t reading = 0; reading < job->ticks * detector->readings; reading++) {
            const float *middle = audio_of(job, channel) + detector->audio_at +
                                  (reading + 1) * detector->tick_samples / detector->readings;
            double re = 0, im = 0;
            for (size_t n = 0; n < detector->half_taps; n++) {
                const float *row = constants + detector->taps_at + n * BANK_DETECTOR_COLUMNS;
                re += (double)row[band] * ((double)middle[n] + (double)*(middle - n));
                im += (double)row[band + BANK_DETECTOR_BANDS] *
                      ((double)middle[n] - (double)*(middle - n));
            }
            power[channel][reading / detector->readings][detector->first_band + band] +=
                (re * re + im * im) / detector->readings;
        }
    }
}

static double shifted_power(const bank_job *job, uint32_t channel, uint32_t tick, uint32_t band)
{
    const double place = (double)band - job->computer.shift - (double)job->computer.shift_fraction;
    double sum = 0;
    for (uint32_t from = 0; from < job->bands; from++) {
        sum += fmax(0, 1 - fabs(place - from)) *
               (power[channel][tick][from] * (double)job->reference.scale[channel][from] +
                (double)job->reference.offset[from]);
    }
    return sum;
}

static double cut_db(const bank_gain_computer *computer, uint32_t band, double band_power)
{
    const double level_db = 10 * log10(band_power + 1e-20);
    const double threshold_db = (double)computer->threshold_db + (double)computer->tilt_db * band;
    const double beyond_db = (double)computer->side * (level_db - threshold_db);
    const double knee_db = (double)BANK_KNEE_DB;
    const double excess_db = fabs(beyond_db) < knee_db / 2
                                 ? pow(beyond_db + knee_db / 2, 2) / (2 * knee_db)
                                 : fmax(beyond_db, 0);
    return fmin((double)computer->slope * excess_db, (double)computer->range_db);
}

static double target_gain(const bank_job *job, uint32_t channel, uint32_t tick, uint32_t band)
{
    const double own = shifted_power(job, channel, tick, band);
    const double louder = fmax(own, shifted_power(job, job->channels - 1 - channel, tick, band));
    const double link = (double)job->computer.link;
    const double db = (1 - link) * cut_db(&job->computer, band, own) +
                      link * cut_db(&job->computer, band, louder);
    return pow(10, -db / 20);
}

/// Over the noise's. The outer bands stand in for any beyond them.
static double over_noise(const bank_job *job, uint32_t channel, uint32_t tick, int band)
{
    band = CLAMP(band, 0, (int)job->bands - 1);
    const double link = (double)job->suppressor.link[band];
    const double own = shifted_power(job, channel, tick, (uint32_t)band);
    const double mean =
        (own + shifted_power(job, job->channels - 1 - channel, tick, (uint32_t)band)) / 2;
    return link * mean + (1 - link) * own;
}

static void suppress(const bank_job *job, uint32_t channel, int band, bank_suppressor_state *after)
{
    static const double shares[] = {1, 0.8, 0.4, 0.13};
    double clean = (double)job->envelopes.suppressor[channel].clean[band];
    double nearby = (double)job->envelopes.suppressor[channel].nearby[band];
    for (uint32_t tick = 0; tick < job->ticks; tick++) {
        double sum = 0, total = 0;
        for (int away = -3; away <= 3; away++) {
            sum += shares[abs(away)] * fmin(over_noise(job, channel, tick, band + away), 30);
            total += shares[abs(away)];
        }
        nearby += (sum / total - nearby) * (double)job->suppressor.averaging;
        const double deviations = (nearby - 1) * (double)job->suppressor.certainty[channel][band];
        const double posterior = over_noise(job, channel, tick, band);
        const double prior =
            clean + (fmax(posterior - 1, 0) - clean) * (double)job->suppressor.renewal;
        clean = pow(prior / (1 + prior), 2) * posterior + 0.56 * prior / (1 + prior);
        const double ratio = (prior + clean) / 2;
        suppressed[channel][tick][band] = CLAMP((deviations - 2) / 4, 0, 1) * ratio / (1 + ratio);
    }
    after->clean[band] = (float)clean;
    after->nearby[band] = (float)nearby;
}

static void follow(const bank_job *job, double place, uint32_t channel, uint32_t band,
                   bank_envelopes *after)
{
    double follower = (double)job->envelopes.follower[channel][band];
    double gain = (double)job->envelopes.earlier_gain[channel][band];
    for (uint32_t knot = 0; knot < job->ticks + 2; knot++) {
        after->earlier_gain[channel][band] = (float)gain;
        if (knot == 1) {
            gain = (double)job->envelopes.gain[channel][band];
        } else if (knot > 1) {
            const double target = job->suppresses ? suppressed[channel][knot - 2][band]
                                                  : target_gain(job, channel, knot - 2, band);
            follower += (target - follower) *
                        (double)(target > follower ? job->computer.rising : job->computer.falling);
            gain += (follower - gain) * (double)job->computer.smoothing;
        }
        double scale = 0;
        for (uint32_t slider = 0; slider < BANK_SLIDER_SLOTS; slider++) {
            scale +=
                fmax(0, 1 - fabs(place - slider)) * (double)job->gains[knot].dynamic_scale[slider];
        }
        weights[channel][knot][band] = gain * scale * (double)bank_band_gain(job, band) -
                                       (double)job->gains[knot].dynamic_offset;
    }
    after->follower[channel][band] = (float)follower;
    after->gain[channel][band] = (float)gain;
}

static double band_sample(const float *constants, const bank_rows *rows, size_t row,
                          const float *centre)
{
    double sum = 0;
    for (size_t n = 0; n < rows->half_taps; n++) {
        const size_t at = (n / BANK_COLUMNS * rows->bands + row) * BANK_COLUMNS + n % BANK_COLUMNS;
        const double both = (double)centre[n] + (n > 0 ? (double)*(centre - n) : 0);
        sum += (double)constants[rows->taps_at + at] * both;
    }
    return sum;
}

/// The quadratic B-spline.
static double spline(double ticks)
{
    return fabs(ticks) < 0.5 ? 0.75 - ticks * ticks : pow(fmax(1.5 - fabs(ticks), 0), 2) / 2;
}

static double filter_sample(const bank_job *job, const float *constants, const bank_filter *filter,
                            uint32_t channel, uint32_t n)
{
    const float *centre = audio_of(job, channel) + filter->audio_at + n;
    double dry = 0, sliders[BANK_SLIDER_ROWS] = {0}, dynamic[BANK_BAND_SLOTS] = {0};
    for (uint32_t knot = 0; knot < job->ticks + 2; knot++) {
        const double share = spline((double)n / filter->tick_samples + 0.5 - knot);
        const bank_gains *gains = bank_gains_at(job, knot);
        dry += share * (double)gains->dry;
        for (uint32_t band = 0; band < BANK_SLIDER_ROWS; band++) {
            sliders[band] += share * (double)gains->slider_weights[band];
        }
        for (uint32_t band = 0; band < job->bands; band++) {
            dynamic[band] += share * weights[channel][knot][band];
        }
    }
    double sum = filter->has_dry ? dry * (double)*centre : 0;
    for (uint32_t row = 0; row < filter->slider_rows.bands; row++) {
        sum += band_sample(bank_slider_taps(job, constants), &filter->slider_rows, row, centre) *
               sliders[filter->slider_rows.first_band + row];
    }
    for (uint32_t row = 0; row < filter->dynamic_rows.bands; row++) {
        sum += band_sample(constants, &filter->dynamic_rows, row, centre) *
               dynamic[filter->dynamic_rows.first_band + row];
    }
    return sum;
}

void reference_bank_job(const bank_job *job, const float *constants, bank_result *result)
{
    memset(power, 0, sizeof power);
    memset(result, 0, sizeof *result);
    for (uint32_t i = 0; i < job->detector_count * job->channels; i++) {
        measure(job, constants, &job->detectors[i / job->channels], i % job->channels);
    }
    for (uint32_t channel = 0; channel < job->channels; channel++) {
        for (int band = 0; band < (int)job->bands && job->suppresses; band++) {
            suppress(job, channel, band, &result->envelopes.suppressor[channel]);
        }
        for (uint32_t tick = 0; tick < job->ticks; tick++) {
            const double *own = power[channel][tick], share = 1.0 / job->ticks / job->channels;
            for (uint32_t band = 0; band < job->bands; band++) {
                result->mean_power.at[channel][band] += (float)(own[band] / job->ticks);
            }
            for (uint32_t third = 0; third < job->end_meter; third++) {
                result->meter_power[third] += (float)(share * own[BANK_BAND_SLOTS + third]);
            }
        }
        for (uint32_t band = 0; band < job->bands; band++) {
            follow(job, (double)constants[job->places_at + band], channel, band,
                   &result->envelopes);
        }
        for (uint32_t i = 0; i < job->filter_count; i++) {
            const bank_filter *filter = &job->filters[i];
            float *out = (float *)(result + 1) + channel * job->output_stride + filter->output_at;
            for (uint32_t n = 0; n < job->ticks * filter->tick_samples; n++) {
                out[n] = (float)filter_sample(job, constants, filter, channel, n);
            }
        }
    }
}

double reference_fir(const fir_filter *filter, const float *signal, uint32_t n)
{
    const float *newest = signal + (size_t)n * filter->stride + filter->advance;
    double sum = 0;
    for (uint32_t t = 0; t < filter->count; t++) {
        sum += (double)filter->taps[t] * (double)*(newest - t);
    }
    return sum;
}
