// Where a plugin's jobs run.
#ifndef WARPFX_COMMON_BACKEND_H
#define WARPFX_COMMON_BACKEND_H

/// The values of the `backend` and `active_backend` ports.
typedef enum {
    BACKEND_AUTO,
    BACKEND_CPU,
    BACKEND_CUDA,
    BACKEND_OPENCL,
    BACKEND_COUNT
} backend_id;

typedef struct {
    backend_id active; ///< Where the latest job ran; never BACKEND_AUTO
    float gpu_share;   ///< The part of the last second's jobs that a device did
    const char *note;  ///< The device's name, or why none is in use; lives as long as the engine
} backend_status;

/// "Auto", "CPU", "CUDA" and "OpenCL", then NULL.
extern const char *const backend_names[BACKEND_COUNT + 1];

/// The back end of this name in any letter case, or BACKEND_COUNT.
backend_id backend_from_name(const char *name);

#endif
