#include "tests/windows/stage.h"

#include "interfaces/lv2/messages.h"
#include "tests/support/check.h"
#include "tests/support/rig_lv2.h"

#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <lv2/atom/util.h>
#include <lv2/options/options.h>

#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

pid_t stage_start_server(void)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t server = fork();
    if (server == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        execlp("Xvfb", "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0",
               "2560x1440x24", NULL);
        perror("Xvfb");
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    char name[16] = ":";
    FILE *answer = must(fdopen(ends[0], "r"));
    must(fgets(name + 1, sizeof name - 1, answer));
    fclose(answer);
    name[strcspn(name, "\n")] = '\0';
    setenv("DISPLAY", name, 1);
    return server;
}

Display *stage_display(void)
{
    static Display *display;
    display = display ? display : must(XOpenDisplay(NULL));
    return display;
}

void stage_set_dpi(int dpi)
{
    char resources[32];
    const int length = snprintf(resources, sizeof resources, "Xft.dpi:\t%d\n", dpi);
    XChangeProperty(stage_display(), DefaultRootWindow(stage_display()), XA_RESOURCE_MANAGER,
                    XA_STRING, 8, PropModeReplace, (const unsigned char *)resources, length);
    XSync(stage_display(), False);
}

static void take_write(void *handle, uint32_t port, uint32_t bytes, uint32_t format,
                       const void *buffer)
{
    stage *self = handle;
    const port_info *info = self->ports.at[port].info;
    if (format == 0) {
        self->writes++;
        self->told[port] = *rig_control(self->plugin, info->symbol) = *(const float *)buffer;
    } else {
        assert_int_equal(info->kind, PORT_EVENTS_IN);
        assert_int_equal(bytes, lv2_atom_total_size(buffer));
        rig_lv2_send(self->plugin, buffer);
    }
}

static void take_touch(void *handle, uint32_t port, bool held)
{
    (void)port;
    stage *self = handle;
    ++*(held ? &self->touches : &self->releases);
}

static int take_size(void *handle, int width, int height)
{
    stage *self = handle;
    self->width = width;
    self->height = height;
    XResizeWindow(stage_display(), self->parent, (unsigned)width, (unsigned)height);
    return 0;
}

static void load(stage *self)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lv2/warpfx.lv2/" WINDOW_LIBRARY, (char *)must(getenv("BUILD")));
    self->library = must(dlopen(path, RTLD_NOW));
    void *address = must(dlsym(self->library, "lv2ui_descriptor"));
    LV2UI_DescriptorFunction describe = NULL;
    memcpy(&describe, &address, sizeof address);
    self->descriptor = describe(0);
}

static stage *open_window(rig *plugin, const char *label, float scale, bool is_embedded)
{
    Display *display = stage_display();
    stage *self = must(malloc(sizeof *self));
    *self = (stage){
        .plugin = plugin,
        .ports = plugin_list_ports(rig_find_class(label)),
        .touch = {self, take_touch},
        .resize = {self, take_size},
        .parent = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0),
    };
    for (uint32_t port = 0; port < self->ports.count; port++) {
        const port_info *info = self->ports.at[port].info;
        const bool is_control = info->kind == PORT_CONTROL_IN || info->kind == PORT_CONTROL_OUT;
        self->controls[port] = is_control ? rig_control(plugin, info->symbol) : NULL;
        self->told[port] = NAN;
    }
    XMapWindow(display, self->parent);
    XSync(display, False);
    load(self);

    LV2_Options_Option options[2] = {{.key = scale > 0 ? rig_map(LV2_UI__scaleFactor) : 0,
                                      .size = sizeof scale,
                                      .type = rig_map(LV2_ATOM__Float),
                                      .value = &scale}};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): LV2's way
    const LV2_Feature parent = {LV2_UI__parent, (void *)self->parent};
    const LV2_Feature *const features[] = {
        &rig_map_feature,
        &(LV2_Feature){LV2_UI__touch, &self->touch},
        &(LV2_Feature){LV2_UI__resize, &self->resize},
        &(LV2_Feature){LV2_OPTIONS__options, options},
        is_embedded ? &parent : NULL,
        NULL,
    };
    char uri[64];
    snprintf(uri, sizeof uri, PLUGIN_URI_PREFIX "%s", label);
    LV2UI_Widget widget = NULL;
    self->ui = must(self->descriptor->instantiate(self->descriptor, uri, "", take_write, self,
                                                  &widget, features));
    self->window = (Window)widget;
    XSync(display, False);
    return self;
}

stage *stage_open(rig *plugin, const char *label, float scale)
{
    return open_window(plugin, label, scale, true);
}

stage *stage_open_alone(rig *plugin, const char *label)
{
    return open_window(plugin, label, 1, false);
}

unsigned long stage_pixel(const stage *window, int x, int y)
{
    XImage *image =
        must(XGetImage(stage_display(), window->window, x, y, 1, 1, AllPlanes, ZPixmap));
    const unsigned long pixel = XGetPixel(image, 0, 0) & 0xffffff;
    XDestroyImage(image);
    return pixel;
}

void stage_close(stage *self)
{
    self->descriptor->cleanup(self->ui);
    dlclose(self->library);
    if (self->parent) {
        XDestroyWindow(stage_display(), self->parent);
    }
    XSync(stage_display(), False);
    free(self);
}

void stage_run(stage *self, const audio *in)
{
    audio out = rig_render(self->plugin, in, in->frames);
    audio_free(&out);
}

int stage_update(stage *self)
{
    for (uint32_t port = 0; port < self->ports.count; port++) {
        const port_info *info = self->ports.at[port].info;
        const LV2_Atom *atom =
            info->kind == PORT_EVENTS_OUT ? rig_lv2_received(self->plugin) : NULL;
        if (atom) {
            self->frames++;
            self->descriptor->port_event(self->ui, port, lv2_atom_total_size(atom),
                                         rig_map(LV2_ATOM__eventTransfer), atom);
        } else if (self->controls[port]) {
            const float value = *self->controls[port];
            if (value != self->told[port]) {
                self->told[port] = value;
                self->descriptor->port_event(self->ui, port, sizeof value, 0, &value);
            }
        }
    }
    const LV2UI_Idle_Interface *idle = self->descriptor->extension_data(LV2_UI__idleInterface);
    return idle->idle(self->ui);
}
