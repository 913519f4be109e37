// render -o DIR: many files, several at a time.
#ifndef WARPFX_TOOLS_RENDER_FOLDER_H
#define WARPFX_TOOLS_RENDER_FOLDER_H

#include "tools/render/request.h"

/// A file that fails is reported, and stops no other. True if none has.
bool folder_render(render_request *request);

#endif
