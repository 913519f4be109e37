// What the library says on stderr.
#ifndef WARPFX_TESTS_SUPPORT_LOG_H
#define WARPFX_TESTS_SUPPORT_LOG_H

void log_capture(void);

/// Ends the capture. The text lasts until the next one ends.
const char *log_take_text(void);

/// Ends the capture, and counts the lines that are warpfx's.
int log_count_lines(void);

#endif
