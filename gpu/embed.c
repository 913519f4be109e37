// Compiled once for each kernel file, to make its gpu_code. The build defines CODE_NAME,
// USES_DOUBLES, OPENCL_FILE and CUDA_FILE; the last is empty where there is no nvcc.
#include "gpu/program.h"

__asm__(".pushsection .rodata\n"
        "opencl_source: .incbin \"" OPENCL_FILE "\"\n"
        ".byte 0\n"
        ".balign 16\n"
        "cuda_fatbin: .incbin \"" CUDA_FILE "\"\n"
        ".popsection");

extern const char opencl_source[] __attribute__((visibility("hidden")));
extern const char cuda_fatbin[] __attribute__((visibility("hidden")));

const gpu_code CODE_NAME = {opencl_source, cuda_fatbin, USES_DOUBLES};
