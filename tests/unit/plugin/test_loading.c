// The LV2 library as a host loads it.
#include "common/plugin/plugin.h"
#include "tests/support/targets.h"

#include <lv2/core/lv2.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void use_once(const char *path, uint32_t index, backend_id backend)
{
    void *library = must(dlopen(path, RTLD_NOW));
    void *address = must(dlsym(library, "lv2_descriptor"));
    LV2_Descriptor_Function descriptor_at = NULL;
    memcpy(&descriptor_at, &address, sizeof address);
    const LV2_Descriptor *descriptor = descriptor_at(index);
    const plugin_ports ports = plugin_list_ports(plugin_bundle[index]);

    float chosen = (float)backend, active = 0;
    LV2_Handle plugin = must(descriptor->instantiate(descriptor, 48000, "", NULL));
    descriptor->connect_port(plugin, (uint32_t)plugin_find_port(&ports, "backend"), &chosen);
    descriptor->connect_port(plugin, (uint32_t)plugin_find_port(&ports, "active_backend"), &active);
    descriptor->activate(plugin);
    descriptor->run(plugin, 8192);
    assert_true(active == BACKEND_CPU || active == chosen);
    descriptor->cleanup(plugin);
    assert_int_equal(dlclose(library), 0);
}

static void the_library_can_be_loaded_and_unloaded_a_hundred_times(void **state)
{
    const test_target *target = *state;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lv2/warpfx.lv2/warpfx.so", (char *)must(getenv("BUILD")));
    unsetenv("WARPFX_BACKEND");
    uint32_t index = 0;
    for (int i = 0; i < 100; i++) { // A device takes long to start, so only some ask for it
        use_once(path, index, i % 10 == 0 ? target->backend : BACKEND_CPU);
        index = plugin_bundle[index + 1] ? index + 1 : 0;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_can_be_loaded_and_unloaded_a_hundred_times)};
    return run_on_every_device(tests) != 0;
}
