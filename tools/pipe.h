#ifndef WARPFX_TOOLS_PIPE_H
#define WARPFX_TOOLS_PIPE_H

#include <stdint.h>
#include <sys/types.h>

/// Copies what a pipe holds at the moment, once it holds anything, and leaves it there. Returns the
/// number of bytes, or -1 at its end or if it is no pipe.
ssize_t pipe_peek(int descriptor, uint8_t *bytes, size_t count);

#endif
