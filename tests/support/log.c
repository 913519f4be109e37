#include "tests/support/log.h"

#include "tests/support/check.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static FILE *log_file;
static int real_stderr;

void log_capture(void)
{
    log_file = must(tmpfile());
    real_stderr = dup(STDERR_FILENO);
    dup2(fileno(log_file), STDERR_FILENO);
}

int log_count_lines(void)
{
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    rewind(log_file);
    int count = 0;
    char line[1024];
    while (fgets(line, sizeof line, log_file)) {
        count += strstr(line, "warpfx: ") == line;
    }
    fclose(log_file);
    return count;
}
