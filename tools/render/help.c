#include "tools/render/help.h"

#include "common/plugin/port_text.h"

static const char USAGE[] =
    "Usage: warpfx render LABEL IN OUT [OPTION]... [--then LABEL [OPTION]...]...\n"
    "       warpfx render LABEL -o DIR IN... [OPTION]...\n"
    "Plays IN through a chain of plugins. OUT is in time with IN, and as long unless it rings.\n"
    "\n"
    "For the latest plugin named:\n"
    "  --preset NAME         a factory preset, or a saved LV2 preset or its path\n"
    "  --set SYMBOL=VALUE    set a control: pitch=-12, window=fine, freeze=on\n"
    "  --automate SYMBOL=SECONDS:VALUE,...\n"
    "                        move a control along these points: pitch=0:0,4.5:-12\n"
    "  --morph NAME          move from --preset, or the defaults, to this preset\n"
    "  --morph-span FROM:TO  when to morph, in seconds (default: the whole file)\n"
    "  --sidechain FILE      the side-chain's audio\n"
    "  --learn FROM:TO       for denoise: the seconds of IN that hold only noise\n"
    "For the whole chain:\n"
    "  -o, --output DIR      take any number of files and folders, and mirror them in DIR\n"
    "  -j, --threads N       CPU threads (default: one for each processor)\n"
    "  -f, --force           replace a file that exists, but never an input\n"
    "  --format TYPE         wav, flac, aiff, mp3 and so on (default: by OUT's name; for -, au)\n"
    "  --bits N              8, 16, 24, 32 or float (default: as IN)\n"
    "  --dither on|off       for changed audio at 16 bits or fewer (default: on)\n"
    "  --bitrate KBPS        of ogg, opus or mp3 (default: transparent, and no less than IN's)\n"
    "  --tempo FACTOR        0.25 to 4 times as fast, at the same pitch; markers move along\n"
    "  --tail SECONDS        make OUT this much longer than IN (default: until it dies away)\n"
    "  --clip                clip peaks over full scale (default: lower the file)\n"
    "  --ignore-chunk-sizes  take a cut-off or unfinished IN as it is\n"
    "  --meters              print each plugin's outputs at the end\n"
    "  --backend NAME        auto, cpu, cuda or opencl\n"
    "  --list-presets        list presets; with a LABEL, only its own\n"
    "  -h, --help            this text; with a LABEL, its controls\n"
    "\n"
    "Labels; without _mono or _stereo, render takes the variant that fits IN:\n";

void help_print_usage(void)
{
    fputs(USAGE, stdout);
    for (size_t i = 0; plugin_bundle[i]; i++) {
        printf("  %-21s %s\n", plugin_bundle[i]->label, plugin_bundle[i]->name);
    }
}

static void print_ports(const plugin_ports *ports, port_kind kind)
{
    for (uint32_t i = 0; i < ports->count; i++) {
        const port_info *port = ports->at[i].info;
        if (port->kind != kind) {
            continue;
        }
        printf("  %-18s ", port->symbol);
        port_print_range(stdout, port);
        if (kind == PORT_CONTROL_IN) {
            printf("; default %s", port_value_text(port, port->initial).text);
        }
        printf("\n  %-18s %s\n", "", port->comment ? port->comment : port->name);
    }
}

void help_print_controls(const plugin_class *plugin)
{
    const plugin_ports ports = plugin_list_ports(plugin);
    printf("%s: %s\n\nControls, for --set and --automate:\n", plugin->name, plugin->comment);
    print_ports(&ports, PORT_CONTROL_IN);
    if (plugin->state && plugin->state->loads_files) {
        printf("\n--%s FILE\n  %s\n", plugin->state->symbol, plugin->state->comment);
    }
    puts("\nOutputs, which --meters prints:");
    print_ports(&ports, PORT_CONTROL_OUT);
}
