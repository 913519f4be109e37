// The bank's two jobs as their definitions read: band by band, in float64.
#ifndef WARPFX_TESTS_REFERENCE_BANK_H
#define WARPFX_TESTS_REFERENCE_BANK_H

#include "plugins/bank/fir/job.h"
#include "plugins/bank/job/format.h"

/// Fills the result and the audio that follows it.
void reference_bank_job(const bank_job *job, const float *constants, bank_result *result);

/// Output `n` of a filter. `signal` points to the sample at which output 0 lies.
double reference_fir(const fir_filter *filter, const float *signal, uint32_t n);

#endif
