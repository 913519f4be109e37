// warpfx devices: what this machine can run jobs on, and why a back end is missing.
#include "gpu/drivers/devices.h"
#include "common/simd/simd.h"
#include "tools/commands.h"
#include "tools/options.h"
#include "tools/report.h"

#include <stdlib.h>
#include <string.h>

static const char USAGE[] = "Usage: warpfx devices\n\n"
                            "Lists the devices by the numbers that WARPFX_DEVICE takes.\n";

static void print_remarks(const gpu_device_info *info)
{
    if (*info->unusable.text) {
        printf(" (unusable: %s)", info->unusable.text);
        return;
    }
    if (!info->is_gpu) {
        fputs(" (not a GPU, so Auto leaves it alone)", stdout);
    } else if (info->is_integrated) {
        fputs(" (integrated)", stdout);
    }
    if (!info->has_doubles) {
        fputs(" (no double precision, which FLAC needs)", stdout);
    }
}

static void print_driver(const gpu_driver_survey *found)
{
    const char *backend = backend_names[found->driver->backend];
    if (found->devices.count == 0) {
        printf(" -  %-7s missing: %s\n", backend, found->why_none.text);
    }
    for (uint32_t i = 0; i < found->devices.count; i++) {
        const gpu_device_info *info = &found->devices.at[i];
        printf("%2u  %-7s %s, %.1f GiB", found->first_number + i, backend, info->name,
               (double)info->memory_bytes / (1 << 30));
        print_remarks(info);
        putchar('\n');
    }
}

int devices_main(int argc, char **argv)
{
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        fputs(USAGE, stdout);
        return EXIT_SUCCESS;
    }
    if (argc > 1) {
        report_error("devices takes no argument, but got '%s'", argv[1]);
        return EXIT_USAGE;
    }
    printf("    %-7s %s\n", backend_names[BACKEND_CPU], simd_level_name(simd_best_level()));
    gpu_survey survey;
    gpu_devices_survey(&survey);
    for (size_t i = 0; i < GPU_DRIVER_COUNT; i++) {
        print_driver(&survey.drivers[i]);
    }
    return EXIT_SUCCESS;
}
