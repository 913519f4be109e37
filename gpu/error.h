// Why something failed, in words for the user.
#ifndef WARPFX_GPU_ERROR_H
#define WARPFX_GPU_ERROR_H

#include <stdbool.h>

typedef struct {
    char text[2048]; ///< Room for the head of a compiler's log
} gpu_error;

/// Sets the text and returns false, for `return gpu_fail(...)`.
__attribute__((format(printf, 2, 3))) bool gpu_fail(gpu_error *error, const char *format, ...);

#endif
