#include "ttl/turtle.h"

#include <ctype.h>
#include <string.h>

void turtle_head(FILE *out)
{
    fputs("# Written by `make generated` from the port tables and presets/. Do not edit.\n"
          "@prefix atom: <http://lv2plug.in/ns/ext/atom#> .\n"
          "@prefix doap: <http://usefulinc.com/ns/doap#> .\n"
          "@prefix foaf: <http://xmlns.com/foaf/0.1/> .\n"
          "@prefix lv2: <http://lv2plug.in/ns/lv2core#> .\n"
          "@prefix midi: <http://lv2plug.in/ns/ext/midi#> .\n"
          "@prefix opts: <http://lv2plug.in/ns/ext/options#> .\n"
          "@prefix patch: <http://lv2plug.in/ns/ext/patch#> .\n"
          "@prefix pg: <http://lv2plug.in/ns/ext/port-groups#> .\n"
          "@prefix pprops: <http://lv2plug.in/ns/ext/port-props#> .\n"
          "@prefix pset: <http://lv2plug.in/ns/ext/presets#> .\n"
          "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
          "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
          "@prefix rsz: <http://lv2plug.in/ns/ext/resize-port#> .\n"
          "@prefix state: <http://lv2plug.in/ns/ext/state#> .\n"
          "@prefix time: <http://lv2plug.in/ns/ext/time#> .\n"
          "@prefix ui: <http://lv2plug.in/ns/extensions/ui#> .\n"
          "@prefix units: <http://lv2plug.in/ns/extensions/units#> .\n"
          "@prefix urid: <http://lv2plug.in/ns/ext/urid#> .\n",
          out);
}

void turtle_string(FILE *out, const char *before, const char *text, const char *after)
{
    fprintf(out, "%s\"", before);
    for (; *text; text++) {
        if (iscntrl((unsigned char)*text)) {
            fprintf(out, "\\u%04X", (unsigned)*text);
        } else {
            fprintf(out, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
        }
    }
    fprintf(out, "\"%s", after);
}

short_text turtle_decimal(float value)
{
    short_text number = number_text(value);
    if (!strchr(number.text, '.')) {
        snprintf(number.text, sizeof number.text, "%.1f", (double)value);
    }
    return number;
}
