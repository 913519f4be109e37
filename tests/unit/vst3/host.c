#include "tests/unit/vst3/host.h"

#include "common/plugin/port_text.h"
#include "common/util.h"
#include "tests/support/check.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>

static v3_result no_interface(void *self, const v3_tuid id, void **found)
{
    (void)self, (void)id;
    *found = NULL;
    return V3_NO_INTERFACE;
}

uint32_t host_uncounted(void *self)
{
    (void)self;
    return 1;
}

#define HOST_OBJECT .query_interface = no_interface, .ref = host_uncounted, .unref = host_uncounted

static v3_param_id queue_id(void *self)
{
    return ((host_queue *)self)->id;
}

static int32_t queue_count(void *self)
{
    return ((host_queue *)self)->count;
}

static v3_result queue_get(void *self, int32_t index, int32_t *frame, double *value)
{
    const host_queue *queue = self;
    assert_in_range(index, 0, queue->count - 1);
    *frame = queue->frames[index];
    *value = queue->values[index];
    return V3_OK;
}

static v3_result queue_add(void *self, int32_t frame, double value, int32_t *index)
{
    host_queue *queue = self;
    assert_true(queue->count < HOST_MAX_POINTS && value >= 0 && value <= 1);
    *index = queue->count++;
    queue->frames[*index] = frame;
    queue->values[*index] = value;
    return V3_OK;
}

static int32_t changes_count(void *self)
{
    return ((host_changes *)self)->count;
}

static struct v3_param_value_queue **changes_get(void *self, int32_t index)
{
    return (void *)&((host_changes *)self)->queues[index];
}

// NOLINTNEXTLINE(readability-non-const-parameter): VST3 sets the signature
static struct v3_param_value_queue **changes_add(void *self, v3_param_id *id, int32_t *index)
{
    static const struct v3_param_value_queue functions = {
        HOST_OBJECT, .get_param_id = queue_id, .get_point_count = queue_count,
        .get_point = queue_get, .add_point = queue_add};
    host_changes *changes = self;
    for (*index = 0; *index < changes->count && changes->queues[*index].id != *id;) {
        ++*index;
    }
    if (*index == changes->count) {
        changes->queues[changes->count++] = (host_queue){&functions, *id};
    }
    return changes_get(self, *index);
}

static uint32_t notes_count(void *self)
{
    return ((host_notes *)self)->count;
}

static v3_result notes_get(void *self, int32_t index, struct v3_event *event)
{
    *event = ((host_notes *)self)->at[index];
    return V3_OK;
}

static v3_result note_edit(host_handler *handler, const char *text)
{
    const size_t length = strlen(handler->edits);
    snprintf(handler->edits + length, sizeof handler->edits - length, "%s", text);
    return V3_OK;
}

static v3_result begin_edit(void *self, v3_param_id id)
{
    (void)id;
    return note_edit(self, "(");
}

static v3_result perform_edit(void *self, v3_param_id id, double value)
{
    short_text edit;
    snprintf(edit.text, sizeof edit.text, "%u=%g", id, value);
    return note_edit(self, edit.text);
}

static v3_result end_edit(void *self, v3_param_id id)
{
    (void)id;
    return note_edit(self, ")");
}

static v3_result restart_component(void *self, int32_t flags)
{
    ((host_handler *)self)->restart_flags |= flags;
    return V3_OK;
}

static v3_result stream_read(void *self, void *bytes, int32_t wanted, int32_t *done)
{
    host_stream *stream = self;
    const size_t count = MIN(MIN((size_t)wanted, 100), stream->length - stream->read_at);
    memcpy(bytes, stream->bytes + stream->read_at, count);
    stream->read_at += count;
    *done = (int32_t)count;
    return V3_OK;
}

static v3_result stream_write(void *self, void *bytes, int32_t count, int32_t *done)
{
    host_stream *stream = self;
    assert_true(stream->length + (size_t)count < sizeof stream->bytes);
    memcpy(stream->bytes + stream->length, bytes, (size_t)count);
    stream->length += (size_t)count;
    *done = count;
    return V3_OK;
}

void host_stream_init(host_stream *stream, const char *text)
{
    static const struct v3_bstream functions = {HOST_OBJECT, .read = stream_read,
                                                .write = stream_write};
    *stream = (host_stream){&functions, .length = strlen(text)};
    memcpy(stream->bytes, text, stream->length);
}

v3_param_id host_parameter(const vst3_host *host, const char *symbol)
{
    const int index = plugin_find_port(&host->ports, symbol);
    assert_true(index >= 0);
    return host->ports.at[index].slot;
}

void host_add_point(vst3_host *host, v3_param_id id, int32_t frame, double plain)
{
    int32_t index = 0;
    const double value =
        (*host->controller)->plain_parameter_to_normalised(host->controller, id, plain);
    queue_add(changes_add(&host->in, &id, &index), frame, (double)(float)value, &index);
}

static void connect_vst3(rig *self, uint32_t index, float *data)
{
    vst3_host *host = self->plugin;
    const plugin_port port = host->ports.at[index];
    if (port.info->kind == PORT_AUDIO_IN) {
        host->inputs[port.slot] = data;
    } else if (port.info->kind == PORT_AUDIO_OUT) {
        host->outputs[port.slot] = data;
    } else {
        host->controls[port.slot] = data;
        host->sent[port.slot] = *data;
    }
}

static void activate_vst3(rig *self)
{
    host_set_rate(self->plugin, ((vst3_host *)self->plugin)->context.sample_rate);
}

static int32_t fill_buses(struct v3_audio_bus_buffers *buses, float **buffers, uint32_t count,
                          uint32_t channels)
{
    for (size_t bus = 0; bus < count / channels; bus++) {
        buses[bus] = (struct v3_audio_bus_buffers){(int32_t)channels,
                                                   .channel_buffers_32 = buffers + bus * channels};
    }
    return (int32_t)(count / channels);
}

static void run_vst3(rig *self, uint32_t frames)
{
    vst3_host *host = self->plugin;
    for (v3_param_id id = 0; id < host->plugin->control_count; id++) {
        const bool is_input = host->plugin->controls[id].kind == PORT_CONTROL_IN;
        if (is_input && host->controls[id] && *host->controls[id] != host->sent[id]) {
            const double value = (double)(host->sent[id] = *host->controls[id]);
            host_add_point(host, id, 0, id == PLUGIN_ENABLED ? 1 - value : value);
        }
    }
    struct v3_audio_bus_buffers inputs[PLUGIN_MAX_INPUTS], outputs[PLUGIN_MAX_OUTPUTS];
    const uint32_t channels = host->plugin->channels;
    struct v3_process_data block = {
        .nframes = (int32_t)frames,
        .num_input_buses = fill_buses(inputs, host->inputs, self->inputs, channels),
        .num_output_buses = fill_buses(outputs, host->outputs, self->outputs, channels),
        .inputs = inputs,
        .outputs = outputs,
        .input_params = (void *)&host->in,
        .output_params = (void *)&host->out,
        .input_events = (void *)&host->notes,
        .ctx = &host->context,
    };
    host->out.count = 0;
    assert_int_equal((*host->processor)->process(host->processor, &block), V3_OK);
    host->in.count = 0;
    host->notes.count = 0;
    for (const host_queue *out = host->out.queues; out < host->out.queues + host->out.count;
         out++) {
        host->sent[out->id] = *host->controls[out->id] =
            (float)(*host->controller)
                ->normalised_parameter_to_plain(host->controller, out->id, out->values[0]);
    }
}

static void destroy_vst3(rig *self)
{
    vst3_host *host = self->plugin;
    (*host->component)->terminate(host->component);
    (*host->controller)->unref(host->controller);
    (*host->processor)->unref(host->processor);
    assert_int_equal((*host->component)->unref(host->component), 0);
    free(host);
}

static struct v3_plugin_factory **load_factory(void)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/vst3/warpfx.vst3/Contents/*-linux/warpfx.so",
             (char *)must(getenv("BUILD")));
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    void *symbol = must(dlsym(must(dlopen(found.gl_pathv[0], RTLD_NOW)), "GetPluginFactory"));
    globfree(&found);
    void *(*get_factory)(void) = NULL;
    memcpy(&get_factory, &symbol, sizeof symbol);
    return must(get_factory());
}

static void *query(void *object, const v3_tuid id)
{
    void *found = NULL;
    (*(struct v3_funknown **)object)->query_interface(object, id, &found);
    return must(found);
}

void host_set_rate(vst3_host *host, double rate)
{
    struct v3_process_setup setup = {V3_REALTIME, V3_SAMPLE_32, 1 << 16, rate};
    host->context.sample_rate = rate;
    assert_int_equal((*host->component)->set_active(host->component, false), V3_OK);
    assert_int_equal((*host->processor)->setup_processing(host->processor, &setup), V3_OK);
    assert_int_equal((*host->component)->set_active(host->component, true), V3_OK);
}

rig *rig_new_vst3(const char *label, double rate)
{
    static const rig_interface vst3 = {connect_vst3, activate_vst3, run_vst3, destroy_vst3};
    static const struct v3_param_changes changes = {HOST_OBJECT, .get_param_count = changes_count,
                                                    .get_param_data = changes_get,
                                                    .add_param_data = changes_add};
    static const struct v3_event_list notes = {HOST_OBJECT, .get_event_count = notes_count,
                                               .get_event = notes_get};
    static const struct v3_component_handler handler = {
        HOST_OBJECT, .begin_edit = begin_edit, .perform_edit = perform_edit, .end_edit = end_edit,
        .restart_component = restart_component};
    vst3_host *host = must(calloc(1, sizeof *host));
    host->plugin = rig_find_class(label);
    host->ports = plugin_list_ports(host->plugin);
    host->handler.functions = &handler;
    host->in.functions = host->out.functions = &changes;
    host->notes.functions = &notes;
    host->context.state = V3_PROCESS_CTX_PLAYING;

    // Saved projects hold this ID. public_names.txt holds the number in it.
    short_text class_id;
    snprintf(class_id.text, sizeof class_id.text, "warpfx:00%lu", host->plugin->ladspa_id);
    struct v3_plugin_factory **factory = load_factory();
    void *component = NULL;
    (*factory)->create_instance(factory, (uint8_t *)class_id.text, v3_component_iid, &component);
    (*factory)->unref(factory);
    host->component = must(component);
    host->processor = query(component, v3_audio_processor_iid);
    host->controller = query(component, v3_edit_controller_iid);
    assert_int_equal((*host->component)->initialize(component, NULL), V3_OK);
    (*host->controller)->set_component_handler(host->controller, (void *)&host->handler);
    host_set_rate(host, rate);

    rig *self = must(calloc(1, sizeof *self));
    self->interface = &vst3;
    self->plugin = host;
    for (uint32_t i = 0; i < host->ports.count; i++) {
        rig_add_port(self, i, host->ports.at[i].info);
    }
    return self;
}
