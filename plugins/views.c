// The windows of the plugins in bundle.c.
#include "plugins/bank/ui/view.h"
#include "plugins/flacsize/ui/view.h"
#include "plugins/resynth/ui/view.h"

const ui_view *const ui_views[] = {
    &resynth_view, &bank_view, &vocoder_view, &split_view, &flacsize_view, NULL,
};
