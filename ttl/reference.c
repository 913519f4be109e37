// The manual's port reference, in Markdown. Mono and stereo variants share a section.
#include "ttl/writers.h"

#include <string.h>

static void write_cell(FILE *out, const char *text)
{
    for (; *text; text++) {
        fprintf(out, "%s%c", strchr("|\\<*", *text) ? "\\" : "", *text);
    }
}

static void write_row(FILE *out, const port_info *port)
{
    fprintf(out, "| `%s` | ", port->symbol);
    write_cell(out, port->name);
    fputs(" | ", out);
    port_print_range(out, port);
    if (port->kind == PORT_CONTROL_IN) {
        fprintf(out, " | %s", port_value_text(port, port->initial).text);
    }
    fputs(" | ", out);
    write_cell(out, port->comment ? port->comment : "");
    fprintf(out, "%s%s |\n", port->flags & PORT_STEREO_ONLY ? " (stereo only)" : "",
            port->flags & PORT_SETS_LATENCY ? " (not automatable)" : "");
}

static void write_controls(FILE *out, const plugin_class *plugin, port_kind kind)
{
    fputs(kind == PORT_CONTROL_IN
              ? "\n| Control | Name | Values | Default | Meaning |\n|---|---|---|---|---|\n"
              : "\n| Output | Name | Values | Meaning |\n|---|---|---|---|\n",
          out);
    for (uint32_t slot = 0; slot < plugin->control_count; slot++) {
        if (plugin->controls[slot].kind == kind) {
            write_row(out, &plugin->controls[slot]);
        }
    }
}

static void write_variant(FILE *out, const plugin_class *plugin)
{
    fprintf(out, "| `%s` | %s | %lu |", plugin->label, plugin->name, plugin->ladspa_id);
    const plugin_ports ports = plugin_list_ports(plugin);
    for (uint32_t i = 0; i < ports.audio_inputs + ports.audio_outputs; i++) {
        fprintf(out, " `%s`", ports.at[i].info->symbol);
    }
    fputs(" |\n", out);
}

void write_reference_head(FILE *out)
{
    fputs("<!-- Written by `make generated` from the port tables and presets/. Do not edit. -->\n"
          "# Ports and presets\n\n"
          "A plugin's LV2 URI is `" PLUGIN_URI_PREFIX "LABEL`, and its LADSPA label is "
          "`warpfx_LABEL`.\n"
          "Controls are listed in the plugin's own order.\n",
          out);
}

void write_reference(FILE *out, const plugin_class *plugin, const preset_list *presets)
{
    for (size_t i = 0; plugin_bundle[i] != plugin; i++) {
        if (plugin_same_family(plugin_bundle[i], plugin)) {
            return;
        }
    }
    fprintf(out, "\n## %s\n\n%s\n\n", plugin_family(plugin).text, plugin->comment);
    fputs("| Label | Name | LADSPA ID | Audio ports |\n|---|---|---|---|\n", out);
    for (size_t i = 0; plugin_bundle[i]; i++) {
        if (plugin_same_family(plugin_bundle[i], plugin)) {
            write_variant(out, plugin_bundle[i]);
        }
    }
    write_controls(out, plugin, PORT_CONTROL_IN);
    write_controls(out, plugin, PORT_CONTROL_OUT);
    fputs("\n| Preset | Use |\n|---|---|\n", out);
    for (unsigned i = 0; i < presets->count; i++) {
        fputs("| ", out);
        write_cell(out, presets->at[i].name.text);
        fputs(" | ", out);
        write_cell(out, presets->at[i].comment);
        fputs(" |\n", out);
    }
}
