// What a session needs of CUDA or OpenCL. The worker submits and polls, each build loads from a
// thread of its own, and the setup thread makes all other calls.
#ifndef WARPFX_GPU_DRIVERS_DRIVER_H
#define WARPFX_GPU_DRIVERS_DRIVER_H

#include "common/backend.h"
#include "gpu/dialect.h"
#include "gpu/program.h"

enum {
    GPU_DRIVER_COUNT = 2,
    GPU_MAX_DEVICES = 16, ///< Of one driver
    GPU_LANES = 4         ///< Batches in flight at once
};

typedef struct gpu_device gpu_device;
typedef struct gpu_module gpu_module;

/// Why something failed, in one line for the user.
typedef struct {
    char text[320];
} gpu_error;

/// Sets the text and returns false, for `return gpu_fail(...)`.
__attribute__((format(printf, 2, 3))) bool gpu_fail(gpu_error *error, const char *format, ...);

typedef struct {
    char name[128];
    gpu_error unusable; ///< Why it can run no job at all; empty if it can
    uint64_t memory_bytes;
    uint32_t max_group_threads;
    bool is_gpu, has_doubles;
    bool is_integrated; ///< Its memory is the system's
    void *handle;       ///< The driver's
} gpu_device_info;

typedef struct {
    gpu_device_info at[GPU_MAX_DEVICES];
    uint32_t count;
} gpu_device_list;

typedef enum {
    GPU_MEMORY_PINNED,
    GPU_MEMORY_DEVICE,
    GPU_MEMORY_CONSTANT ///< On the device, and filled once
} gpu_memory_kind;

typedef struct {
    gpu_memory_kind kind;
    size_t bytes;
    uint8_t *host; ///< Pinned memory only
    void *handle;  ///< The driver's
} gpu_memory;

/// A job in pinned memory, with the offsets of its buffers in the batch's device memory.
typedef struct {
    gpu_job_size size;
    uint8_t *input, *output;
    size_t input_at, output_at, scratch_at;
} gpu_task;

typedef struct {
    const gpu_program *program;
    gpu_module *module;
    const gpu_memory *memory;
    const gpu_memory *constants; ///< May be NULL
    const gpu_task *tasks[GPU_MAX_BATCH];
    uint32_t count;
} gpu_batch;

/// A function that returns false or NULL has set `error`.
typedef struct {
    backend_id backend;

    /// Loads the driver's library and finds at least one device. Thread-safe.
    bool (*list)(gpu_device_list *list, gpu_error *error);

    gpu_device *(*open)(const gpu_device_info *info, gpu_error *error);
    void (*close)(gpu_device *device);

    gpu_module *(*load)(gpu_device *device, const gpu_program *program, gpu_error *error);
    void (*unload)(gpu_module *module);

    /// Fills in `memory` for its kind and size. Only constant memory has `contents`.
    bool (*allocate)(gpu_device *device, gpu_memory *memory, const void *contents,
                     gpu_error *error);
    void (*release)(gpu_device *device, const gpu_memory *memory);

    /// Starts a batch on an idle lane: transfers, and one launch for each stage.
    bool (*submit)(gpu_device *device, uint32_t lane, const gpu_batch *batch, gpu_error *error);

    /// Tells, without waiting, whether the lane's results are in pinned memory.
    bool (*poll)(gpu_device *device, uint32_t lane, bool *finished, gpu_error *error);

    /// Whether listing is sure to find no GPU, judged without loading anything. May be NULL.
    bool (*rules_out_gpu)(void);
} gpu_driver;

extern const gpu_driver gpu_cuda_driver, gpu_opencl_driver;

/// The drivers that sessions use: CUDA, then OpenCL. A test may link another table.
extern const gpu_driver *const gpu_drivers[GPU_DRIVER_COUNT];

// For drivers:

/// A launch's argument for a batch, with every buffer in device memory.
gpu_launch gpu_launch_for_batch(const gpu_batch *batch);

/// Deals out the groups of one stage among the batch's jobs, and returns their number.
uint32_t gpu_launch_deal_groups(gpu_launch *launch, const gpu_batch *batch, uint32_t stage);

uint32_t gpu_stage_count(const gpu_program *program);

typedef struct {
    const char *name;
    void *function_pointer; ///< Where its address goes
} gpu_symbol;

/// Opens a library for good, and looks up its functions.
bool gpu_open_library(const char *file, const gpu_symbol *symbols, size_t count, gpu_error *error);

#endif
