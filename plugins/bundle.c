// The only list of plugins. Hosts see them in this order.
#include "common/plugin/plugin.h"

const plugin_class *const plugin_bundle[] = {
    NULL,
};
