// The manifest and the presets.
#include "interfaces/lv2/messages.h"
#include "ttl/turtle.h"
#include "ttl/writers.h"

#include <stdlib.h>

enum {
    MINORS_PER_MAJOR = 100
};

// Of two installed bundles, hosts load the one with the higher numbers. LV2 has no major version
// and keeps odd numbers for development, so release 0.2.1 is 4.2 there, and 1.0.0 is 200.0.
static void write_version(FILE *out)
{
    char *end = NULL;
    const long major = strtol(WARPFX_VERSION, &end, 10);
    const long minor = strtol(end + 1, &end, 10);
    const long micro = strtol(end + 1, &end, 10);
    fprintf(out, "\tlv2:minorVersion %ld ;\n\tlv2:microVersion %ld ;\n",
            2 * (major * MINORS_PER_MAJOR + minor), 2 * micro);
}

static void start_preset(FILE *out, const plugin_class *plugin, const preset *entry)
{
    fprintf(out, "\n<" PLUGIN_URI_PREFIX "%s:preset:%s>\n", plugin->label, entry->id.text);
    fprintf(out, "\ta pset:Preset ;\n\tlv2:appliesTo <" PLUGIN_URI_PREFIX "%s> ;\n", plugin->label);
    turtle_string(out, "\trdfs:label ", entry->name.text, " ;\n");
}

void write_state_manifest(FILE *out)
{
    fputs("\n<" STATE_URI_KEEP "> a rdf:Property ;\n"
          "\trdfs:label \"Keep the state\" .\n",
          out);
}

void write_manifest_entry(FILE *out, const plugin_class *plugin, const preset_list *presets)
{
    fprintf(out, "\n<" PLUGIN_URI_PREFIX "%s>\n\ta lv2:Plugin ;\n\tlv2:binary <warpfx.so> ;\n",
            plugin->label);
    write_version(out);
    fprintf(out, "\trdfs:seeAlso <%s.ttl> .\n", plugin->label);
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
        fputs(plugin->state ? " ;\n\tstate:state [ <" STATE_URI_KEEP "> true ] .\n" : " .\n", out);
    }
}
