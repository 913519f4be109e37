// --learn FROM:TO: a pass before the render, in which Denoise hears that part of what will reach
// it.
#ifndef WARPFX_TOOLS_RENDER_LEARN_H
#define WARPFX_TOOLS_RENDER_LEARN_H

#include "tools/render/stage.h"

/// Teaches each unit of a stage that has not run yet, if its effect asks for that. False, reported,
/// if it fails, or if the stage is left with no noise to remove. Other plugins pass.
bool learn_noise(render_stage *stage, const effect_request *effect);

#endif
