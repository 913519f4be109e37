// The window and the inline display.
#include "interfaces/lv2/messages.h"
#include "ttl/writers.h"

void write_window_manifest(FILE *out)
{
    fputs("\n<" WINDOW_URI ">\n"
          "\ta ui:X11UI ;\n"
          "\tlv2:binary <" WINDOW_LIBRARY "> ;\n"
          "\tlv2:requiredFeature urid:map , ui:idleInterface ;\n"
          "\tlv2:optionalFeature ui:parent , ui:resize , ui:touch , opts:options ;\n"
          "\topts:supportedOption ui:scaleFactor ;\n"
          "\tlv2:extensionData ui:idleInterface .\n"
          // No installed specification declares these two, and validators need it.
          "\n<" INLINE_DISPLAY_QUEUE_DRAW "> a lv2:Feature .\n"
          "<" INLINE_DISPLAY_INTERFACE "> a lv2:ExtensionData .\n",
          out);
}

void write_window(FILE *out, const plugin_class *plugin)
{
    fprintf(out,
            "\n<" PLUGIN_URI_PREFIX "%s>\n"
            "\tui:ui <" WINDOW_URI "> ;\n"
            "\tlv2:optionalFeature <" INLINE_DISPLAY_QUEUE_DRAW "> ;\n"
            "\tlv2:extensionData <" INLINE_DISPLAY_INTERFACE "> .\n"
            "\n<" WINDOW_URI ">\n"
            "\tui:portNotification [\n"
            "\t\tui:plugin <" PLUGIN_URI_PREFIX "%s> ;\n"
            "\t\tlv2:symbol \"events_out\" ;\n"
            "\t\tui:protocol atom:eventTransfer ;\n"
            "\t\tui:notifyType <" WINDOW_URI_FRAME ">\n"
            "\t]",
            plugin->label, plugin->label);
    // Unless it asks, a window is promised only the inputs.
    const plugin_ports ports = plugin_list_ports(plugin);
    for (const plugin_port *port = ports.at; port < ports.at + ports.count; port++) {
        if (port->info->kind == PORT_CONTROL_OUT) {
            fprintf(out,
                    " ,\n\t[ ui:plugin <" PLUGIN_URI_PREFIX "%s> ; lv2:symbol \"%s\" ; "
                    "ui:protocol ui:floatProtocol ]",
                    plugin->label, port->info->symbol);
        }
    }
    fputs(" .\n", out);
}
