// The manifest and the presets.
#include "ttl/turtle.h"
#include "ttl/writers.h"

// Raise these with each release: of two installed bundles, hosts load the one with higher numbers.
// LV2 keeps odd numbers, and a minor version of 0, for development.
enum {
    LV2_MINOR_VERSION = 2,
    LV2_MICRO_VERSION = 0
};

static void start_preset(FILE *out, const plugin_class *plugin, const preset *entry)
{
    fprintf(out, "\n<" PLUGIN_URI_PREFIX "%s:preset:%s>\n", plugin->label,
            turtle_symbol(entry->name.text).text);
    fprintf(out, "\ta pset:Preset ;\n\tlv2:appliesTo <" PLUGIN_URI_PREFIX "%s> ;\n", plugin->label);
    turtle_string(out, "\trdfs:label ", entry->name.text, " ;\n");
}

void write_manifest_entry(FILE *out, const plugin_class *plugin, const preset_list *presets)
{
    fprintf(out,
            "\n<" PLUGIN_URI_PREFIX "%s>\n"
            "\ta lv2:Plugin ;\n"
            "\tlv2:binary <warpfx.so> ;\n"
            "\tlv2:minorVersion %d ;\n"
            "\tlv2:microVersion %d ;\n"
            "\trdfs:seeAlso <%s.ttl> .\n",
            plugin->label, LV2_MINOR_VERSION, LV2_MICRO_VERSION, plugin->label);
    for (unsigned i = 0; i < presets->count; i++) {
        start_preset(out, plugin, &presets->at[i]);
        fprintf(out, "\trdfs:seeAlso <%s.presets.ttl> .\n", plugin->label);
    }
}

void write_presets(FILE *out, const plugin_class *plugin, const preset_list *presets)
{
    const plugin_ports ports = plugin_list_ports(plugin);
    turtle_head(out);
    for (unsigned i = 0; i < presets->count; i++) {
        const preset *entry = &presets->at[i];
        start_preset(out, plugin, entry);
        turtle_string(out, "\trdfs:comment ", entry->comment, "");
        for (const plugin_port *port = ports.at; port < ports.at + ports.count; port++) {
            if (port_in_presets(port->info)) { // lv2file misreads a value that is not a float
                fprintf(out, " ;\n\tlv2:port [ lv2:symbol \"%s\" ; pset:value %s ]",
                        port->info->symbol, turtle_decimal(entry->values[port->slot]).text);
            }
        }
        fputs(" .\n", out);
    }
}
