#include "tools/render/folder.h"

#include "tools/batch/batch.h"
#include "tools/render/sink.h"
#include "tools/report.h"

#include <stdlib.h>

typedef struct {
    batch_thread *thread;
    batch_file *file;
} file_in_hand;

static void note_progress(void *context, double share)
{
    const file_in_hand *hand = context;
    batch_note_progress(hand->thread, hand->file, share);
}

static bool render_file(batch_thread *thread, batch_file *file)
{
    const render_job job = {file->input, file->output, note_progress,
                            &(file_in_hand){thread, file}};
    file->has_failed = !batch_make_folders(file) || !sink_render(thread->context, &job);
    return false;
}

/// A mistake in these would otherwise be reported for every file.
static bool check_effects(const render_request *request)
{
    bool are_valid = request_can_be_repeated(request, NULL) ||
                     report_error("with -o, a side-chain must be a file that exists");
    for (unsigned i = 0; are_valid && i < request->effect_count; i++) {
        const effect_request *effect = &request->effects[i];
        control_timeline timeline = {0};
        are_valid = timeline_init(&timeline, effect_variant(effect, 2), effect, 1, 0);
        timeline_release(&timeline);
        if (effect->side_chain_path) {
            output_files_protect(effect->side_chain_path);
        }
    }
    return are_valid;
}

/// NULL keeps the input's. WAV stands in for a type that we don't write, as it holds any samples.
static const char *output_extension(const render_request *request, const char *input)
{
    return request->type ? request->type->extension : file_type_of_path(input) ? NULL : "wav";
}

bool folder_render(render_request *request)
{
    if (!check_effects(request)) {
        return false;
    }
    batch_files files =
        batch_files_list(request->operands, request->operand_count, NULL, request->output_folder);
    for (batch_file *file = files.at; file < files.at + files.count; file++) {
        file->output =
            batch_name_output(file, request->output_folder, output_extension(request, file->input));
    }
    batch_refuse_shared_outputs(&files);
    const int threads = request->threads;
    request_share_threads(request, (size_t)files.count);
    const bool succeeded = batch_run(&files, &(batch_job){request, threads, .work = render_file});
    batch_files_release(&files);
    return succeeded;
}
