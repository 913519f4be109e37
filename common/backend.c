#include "common/backend.h"

#include <stddef.h>
#include <strings.h>

const char *const backend_names[BACKEND_COUNT + 1] = {"Auto", "CPU", "CUDA", "OpenCL", NULL};

backend_id backend_from_name(const char *name)
{
    backend_id id = BACKEND_AUTO;
    while (id < BACKEND_COUNT && strcasecmp(name, backend_names[id]) != 0) {
        id++;
    }
    return id;
}
