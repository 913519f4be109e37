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

const char *log_take_text(void)
{
    static char text[1 << 16];
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    rewind(log_file);
    text[fread(text, 1, sizeof text - 1, log_file)] = '\0';
    fclose(log_file);
    return text;
}

int log_count_lines(void)
{
    int count = 0;
    for (const char *line = log_take_text(); line; line = strchr(line, '\n')) {
        line += *line == '\n';
        count += strstr(line, "warpfx: ") == line;
    }
    return count;
}
