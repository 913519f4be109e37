// The search for level 9 with -e or --lax, whose frames start at any place. Only the CPU runs it.
#ifndef WARPFX_FLAC_BOUNDARIES_H
#define WARPFX_FLAC_BOUNDARIES_H

#include "flac/coder.h"

/// Does a whole job whose level has a grid, with the coder's search and writer.
void flac_search_boundaries(flac_coder *coder, const flac_job *job, const uint8_t *pcm,
                            flac_subframe *output);

#endif
