#include "flac/search/schedule.h"

const flac_search_loops SIMD_NAME(flac_search) = {sizeof(workspace), run};
