// The warpfx command: finds the subcommand and runs it.
#include "gpu/queue.h"
#include "tools/commands.h"
#include "tools/io/output_file.h"
#include "tools/options.h"
#include "tools/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} subcommand;

static const subcommand commands[] = {
    {"render", render_main, "play an audio file through a chain of plugins"},
    {"bank", bank_main, "write the bands of an audio file, or their levels over time"},
    {"match", match_main, "print the curve that gives one recording the balance of another"},
    {"flac", flac_main, "encode, decode, test and recompress FLAC files"},
    {"size", size_main, "print the size that audio files take as FLAC"},
    {"devices", devices_main, "list the GPUs, and say why a back end is missing"},
    {NULL, NULL, NULL},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: warpfx COMMAND [ARGUMENT]...\n\n", stream);
    for (const subcommand *command = commands; command->name != NULL; ++command) {
        fprintf(stream, "  %-9s %s\n", command->name, command->summary);
    }
    fputs("\n'warpfx COMMAND --help' describes a command; 'warpfx --version' names the release.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    static char program_name[] = "warpfx"; // getopt starts its messages with argv[0]
    if (flac_is_called_by_name()) {
        argv[0] = program_name;
        return flac_main(argc, argv);
    }
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    static char help_option[] = "--help";
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = help_option;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--version") == 0) {
        puts("warpfx " WARPFX_VERSION);
        return EXIT_SUCCESS;
    }
    for (const subcommand *command = commands; command->name != NULL; ++command) {
        if (strcmp(name, command->name) == 0) {
            argv[1] = program_name;
            return command->run(argc - 1, argv + 1);
        }
    }
    report_error("there is no command '%s'; 'warpfx --help' lists them", name);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    output_files_guard();
    gpu_queues_go_offline(1);
    const int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS) {
        report_error("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
