// The filters that `warpfx bank` applies: the bank's own, or the user's.
#ifndef WARPFX_TOOLS_BANK_BAND_LIST_H
#define WARPFX_TOOLS_BANK_BAND_LIST_H

#include "plugins/bank/fir/job.h"

enum {
    BAND_LIST_MAX = 1000 ///< Each has a file open, and a process may commonly have 1,024
};

/// The largest sample or tap. No sum of their products can then overflow a float.
#define BAND_LIST_LARGEST 1e15F

typedef struct {
    uint32_t count;
    bool complex_pairs; ///< Each two filters are one band: its real part, then its imaginary part
    fir_filter filters[BAND_LIST_MAX];
    float *taps[BAND_LIST_MAX];
    double centres_hz[BAND_LIST_MAX]; ///< 0 for the user's filters
} band_list;

/// Appends a filter with `count` taps, and returns those to be filled in. The list must have room.
float *band_list_add(band_list *list, fir_filter filter);

/// Adds the bank's bands below half the rate, with no delay: those that sum to the input, or the
/// complex ones that measure its power.
void band_list_design(band_list *list, double rate, uint32_t per_octave, bool measuring);

void band_list_free(band_list *list);

/// Frames of the input for each sample of a band.
static inline uint32_t band_decimation(const fir_filter *filter)
{
    return filter->stride << filter->tier;
}

/// How many of a band's samples lie before a frame.
static inline uint64_t band_samples_before(const fir_filter *filter, uint64_t frame)
{
    return (frame + band_decimation(filter) - 1) / band_decimation(filter);
}

#endif
