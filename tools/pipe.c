#include "tools/pipe.h"

#include <fcntl.h>
#include <unistd.h>

ssize_t pipe_peek(int descriptor, uint8_t *bytes, size_t count)
{
    int copy[2];
    if (pipe2(copy, O_CLOEXEC) != 0) {
        return -1;
    }
    const ssize_t got = tee(descriptor, copy[1], count, 0) > 0 ? read(copy[0], bytes, count) : -1;
    close(copy[0]);
    close(copy[1]);
    return got;
}
