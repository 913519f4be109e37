// A plugin's own Turtle file.
#include "common/util.h"
#include "interfaces/lv2/messages.h"
#include "ttl/turtle.h"
#include "ttl/writers.h"

#include <string.h>

#define PROJECT_URI PLUGIN_URI_PREFIX "project"

static bool is_audio(const port_info *port)
{
    return port->kind == PORT_AUDIO_IN || port->kind == PORT_AUDIO_OUT;
}

static bool is_main_audio(const plugin_class *plugin, const plugin_port *port)
{
    return is_audio(port->info) && port->slot < plugin->channels;
}

/// The name of the port's group, or NULL. Controls get none: GStreamer would take them for audio.
static const char *group_name(const plugin_class *plugin, const plugin_port *port)
{
    if (is_main_audio(plugin, port)) {
        return port->info->kind == PORT_AUDIO_IN ? "Main in" : "Main out";
    }
    if (port->info->flags & PORT_SIDE_CHAIN) {
        return "Side-chain";
    }
    return is_audio(port->info) ? port->info->group : NULL;
}

/// Groups and ports share one space of symbols, hence the prefix.
static void write_group_uri(FILE *out, const char *before, const plugin_class *plugin,
                            const char *name, const char *after)
{
    fprintf(out, "%s<" PLUGIN_URI_PREFIX "%s#group_%s>%s", before, plugin->label,
            name_symbol(name).text, after);
}

static void write_group(FILE *out, const plugin_class *plugin, const plugin_port *first)
{
    const char *name = group_name(plugin, first);
    write_group_uri(out, "\n", plugin, name, "\n");
    fprintf(out, "\ta pg:%sGroup , pg:%sGroup ;\n", plugin->channels == 1 ? "Mono" : "Stereo",
            first->info->kind == PORT_AUDIO_IN ? "Input" : "Output");
    if (first->info->flags & PORT_SIDE_CHAIN) {
        write_group_uri(out, "\tpg:sideChainOf ", plugin, "Main in", " ;\n");
    }
    fprintf(out, "\tlv2:symbol \"group_%s\" ;\n", name_symbol(name).text);
    turtle_string(out, "\tlv2:name ", name, " ;\n");
    turtle_string(out, "\trdfs:label ", name, " .\n");
}

static void write_groups(FILE *out, const plugin_class *plugin, const plugin_ports *ports)
{
    for (uint32_t i = 0; i < ports->count; i++) {
        const char *name = group_name(plugin, &ports->at[i]);
        for (uint32_t earlier = 0; name && earlier < i; earlier++) {
            const char *other = group_name(plugin, &ports->at[earlier]);
            name = other && strcmp(name, other) == 0 ? NULL : name;
        }
        if (name) {
            write_group(out, plugin, &ports->at[i]);
        }
    }
}

static void write_unit(FILE *out, port_unit unit)
{
    static const char *const standard[] = {
        [UNIT_DB] = "db",      [UNIT_HZ] = "hz",        [UNIT_MS] = "ms",
        [UNIT_SECONDS] = "s",  [UNIT_FRAMES] = "frame", [UNIT_SEMITONES] = "semitone12TET",
        [UNIT_CENTS] = "cent", [UNIT_PERCENT] = "pc",
    };
    const char *symbol = port_unit_symbol(unit);
    if (unit < COUNT_OF(standard) && standard[unit]) {
        fprintf(out, "\t\tunits:unit units:%s ;\n", standard[unit]);
    } else if (unit != UNIT_NONE) {
        fprintf(out,
                "\t\tunits:unit [ a units:Unit ; rdfs:label \"%s\" ; units:symbol \"%s\" ; "
                "units:render \"%%.%df %s\" ] ;\n",
                symbol, symbol, unit == UNIT_BITS || unit == UNIT_KBPS ? 0 : 2, symbol);
    }
}

static void write_properties(FILE *out, const port_info *port)
{
    static const struct {
        unsigned flags;
        const char *property;
    } properties[] = {
        {PORT_TOGGLE | PORT_TRIGGER, "lv2:toggled"},
        {PORT_TRIGGER, "pprops:trigger"},
        {PORT_INTEGER, "lv2:integer"},
        {PORT_LOGARITHMIC, "pprops:logarithmic"},
        {PORT_SETS_LATENCY, "pprops:notAutomatic , pprops:causesArtifacts"},
        {PORT_SIDE_CHAIN, "lv2:isSideChain"},
        {PORT_SIDE_CHAIN | PORT_OPTIONAL, "lv2:connectionOptional"},
    };
    const unsigned flags = port->flags | (port->choices ? PORT_INTEGER : 0U);
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        if (flags & properties[i].flags) {
            fprintf(out, "\t\tlv2:portProperty %s ;\n", properties[i].property);
        }
    }
}

static short_text port_number(const port_info *port, float value)
{
    return port->choices || port->flags & PORT_INTEGER ? number_text(value) : turtle_decimal(value);
}

static void write_control(FILE *out, const plugin_port *port)
{
    const port_info *info = port->info;
    if (port->slot == PLUGIN_ENABLED) {
        fputs("\t\tlv2:designation lv2:enabled ;\n", out);
    } else if (port->slot == PLUGIN_LATENCY) {
        fputs("\t\tlv2:designation lv2:latency ;\n\t\tlv2:portProperty lv2:reportsLatency ;\n",
              out);
    } else if (info->kind == PORT_FREEWHEEL) {
        fputs("\t\tlv2:designation lv2:freeWheeling ;\n\t\tlv2:portProperty pprops:notOnGUI ;\n",
              out);
    }
    if (info->kind != PORT_CONTROL_OUT) {
        fprintf(out, "\t\tlv2:default %s ;\n", port_number(info, info->initial).text);
    }
    fprintf(out, "\t\tlv2:minimum %s ;\n\t\tlv2:maximum %s ;\n",
            port_number(info, info->minimum).text, port_number(info, info->maximum).text);
    write_unit(out, info->unit);
    if (info->choices) {
        fputs("\t\tlv2:portProperty lv2:enumeration ;\n", out);
    }
    for (unsigned choice = 0; info->choices && info->choices[choice]; choice++) {
        turtle_string(out, "\t\tlv2:scalePoint [ rdfs:label ", info->choices[choice], " ; ");
        fprintf(out, "rdf:value %s ] ;\n", port_number(info, port_choice_value(info, choice)).text);
    }
}

static void write_channel(FILE *out, const plugin_class *plugin, const plugin_port *port)
{
    static const char *const channels[PLUGIN_MAX_CHANNELS][PLUGIN_MAX_CHANNELS] = {
        {"center"},
        {"left", "right"},
    };
    if (group_name(plugin, port)) {
        fprintf(out, "\t\tlv2:designation pg:%s ;\n",
                channels[plugin->channels - 1][port->slot % plugin->channels]);
    }
}

static void write_events(FILE *out, const plugin_class *plugin, const port_info *port)
{
    fputs("\t\tatom:bufferType atom:Sequence ;\n"
          "\t\tlv2:designation lv2:control ;\n"
          "\t\tlv2:portProperty lv2:connectionOptional ;\n",
          out);
    if (port->kind == PORT_EVENTS_IN) {
        fprintf(out, "\t\tatom:supports time:Position%s%s ;\n",
                plugin->engine->midi ? " , midi:MidiEvent" : "",
                plugin->state && plugin->state->loads_files ? " , patch:Message" : "");
    } else {
        fprintf(out, "\t\trsz:minimumSize %d ;\n", DISPLAY_BUFFER_BYTES);
        fputs(plugin->state ? "\t\tatom:supports patch:Message ;\n" : "", out);
    }
}

static port_info as_announced(const port_info *port)
{
    static const char *const off_and_on[] = {"Off", "On", NULL};
    port_info announced = *port;
    if (port_is_switch(port) && !port_is_announced_as_switch(port)) {
        announced.flags &= ~(unsigned)PORT_TOGGLE;
        announced.choices = off_and_on;
    }
    return announced;
}

static void write_port(FILE *out, const plugin_class *plugin, const plugin_port *port,
                       uint32_t index)
{
    static const char *const types[] = {
        [PORT_CONTROL_IN] = "lv2:InputPort , lv2:ControlPort",
        [PORT_CONTROL_OUT] = "lv2:OutputPort , lv2:ControlPort",
        [PORT_AUDIO_IN] = "lv2:InputPort , lv2:AudioPort",
        [PORT_AUDIO_OUT] = "lv2:OutputPort , lv2:AudioPort",
        [PORT_FREEWHEEL] = "lv2:InputPort , lv2:ControlPort",
        [PORT_EVENTS_IN] = "lv2:InputPort , atom:AtomPort",
        [PORT_EVENTS_OUT] = "lv2:OutputPort , atom:AtomPort",
    };
    const port_info *info = port->info;
    fprintf(out, "\t\ta %s ;\n\t\tlv2:symbol \"%s\" ;\n", types[info->kind], info->symbol);
    turtle_string(out, "\t\tlv2:name ", info->name, " ;\n");
    if (info->comment) {
        turtle_string(out, "\t\trdfs:comment ", info->comment, " ;\n");
    }
    if (group_name(plugin, port)) {
        write_group_uri(out, "\t\tpg:group ", plugin, group_name(plugin, port), " ;\n");
    }
    write_properties(out, info);
    if (is_audio(info)) {
        write_channel(out, plugin, port);
    } else if (info->kind == PORT_EVENTS_IN || info->kind == PORT_EVENTS_OUT) {
        write_events(out, plugin, info);
    } else {
        write_control(out, port);
    }
    fprintf(out, "\t\tlv2:index %u\n", index);
}

static void write_state(FILE *out, const plugin_class *plugin)
{
    fprintf(out,
            "\n<" PLUGIN_URI_PREFIX "%s>\n"
            "\tlv2:extensionData state:interface",
            plugin->label);
    if (plugin->state->loads_files) {
        fputs(" ;\n\tpatch:writable <" STATE_URI_FILE "> .\n"
              "\n<" STATE_URI_FILE ">\n\ta lv2:Parameter ;\n\trdfs:range atom:Path ;\n",
              out);
        turtle_string(out, "\trdfs:label ", plugin->state->name, " ;\n");
        turtle_string(out, "\trdfs:comment ", plugin->state->comment, "");
    }
    fputs(" .\n", out);
}

void write_description(FILE *out, const plugin_class *plugin)
{
    static const char *const classes[] = {
        [PLUGIN_CATEGORY_PITCH] = "Pitch",       [PLUGIN_CATEGORY_EQ] = "MultiEQ",
        [PLUGIN_CATEGORY_SPECTRAL] = "Spectral", [PLUGIN_CATEGORY_FILTER] = "Filter",
        [PLUGIN_CATEGORY_ANALYSER] = "Analyser",
    };
    const plugin_ports ports = plugin_list_ports(plugin);
    turtle_head(out);
    fputs("\n<" PROJECT_URI ">\n"
          "\ta doap:Project ;\n"
          "\tdoap:name \"warpfx\" ;\n"
          "\tdoap:maintainer [ a foaf:Person ; foaf:name \"warpfx\" ] .\n",
          out);
    write_groups(out, plugin, &ports);

    fprintf(out, "\n<" PLUGIN_URI_PREFIX "%s>\n\ta lv2:Plugin , lv2:%sPlugin ;\n", plugin->label,
            classes[plugin->category]);
    turtle_string(out, "\tdoap:name ", plugin->name, " ;\n");
    turtle_string(out, "\trdfs:comment ", plugin->comment, " ;\n");
    turtle_string(out, "\tdoap:shortdesc ", plugin->comment, " ;\n");
    fputs("\tdoap:license <https://spdx.org/licenses/GPL-3.0-or-later> ;\n"
          "\tlv2:project <" PROJECT_URI "> ;\n"
          // Not state:threadSafeRestore: with it, jalv 1.6 loads no preset unless it has a window.
          "\tlv2:optionalFeature lv2:hardRTCapable , urid:map ;\n"
          "\tlv2:extensionData opts:interface ;\n",
          out);
    write_group_uri(out, "\tpg:mainInput ", plugin, "Main in", " ;\n");
    write_group_uri(out, "\tpg:mainOutput ", plugin, "Main out", " ;\n");
    for (uint32_t i = 0; i < ports.count; i++) {
        fputs(i == 0 ? "\tlv2:port [\n" : "\t] , [\n", out);
        const port_info info = as_announced(ports.at[i].info);
        write_port(out, plugin, &(plugin_port){&info, ports.at[i].slot}, i);
    }
    fputs("\t] .\n", out);
    if (plugin->state) {
        write_state(out, plugin);
    }
}
