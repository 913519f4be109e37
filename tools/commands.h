// The subcommands. Each gets the arguments that follow its name, behind an argv[0] of "warpfx",
// and returns the exit status. main() checks that standard output was written.
#ifndef WARPFX_TOOLS_COMMANDS_H
#define WARPFX_TOOLS_COMMANDS_H

#include <stdbool.h>

int render_main(int argc, char **argv);
int bank_main(int argc, char **argv);
int match_main(int argc, char **argv);
int flac_main(int argc, char **argv);
int size_main(int argc, char **argv);
int devices_main(int argc, char **argv);

/// Through a link named flac, the whole command is that subcommand.
bool flac_is_called_by_name(void);

#endif
