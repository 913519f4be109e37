#include "tools/bank/outputs.h"
#include "tools/bank/stale_outputs.h"
#include "tools/io/writer.h"
#include "tools/report.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    char *path;
    audio_writer *writer;
} band_file;

static const char *kind_of(const band_list *bands)
{
    return bands->centres_hz[0] > 0 ? "band" : "filter";
}

static bool open_band(const analysis *source, uint32_t band, const char *folder, bool replace,
                      band_file *file, output_file *index)
{
    const double centre_hz = source->bands->centres_hz[band];
    const uint32_t decimation = band_decimation(&source->bands->filters[band]);
    const double rate = (double)source->input->format.rate / decimation;
    file->path = format_or_exit("%s/%s_%03u.wav", folder, kind_of(source->bands), band + 1);

    char centre[32] = "";
    if (centre_hz > 0) {
        snprintf(centre, sizeof centre, "%.6g", centre_hz);
    }
    char *row =
        format_or_exit("%s,%s,%u,%.12g\n", strrchr(file->path, '/') + 1, centre, decimation, rate);
    const writer_spec spec = {file_type_named("wav"),
                              {(int)fmax(round(rate), 1), (int)source->channels, 32, SAMPLES_FLOAT},
                              .replaces = replace};
    file->writer =
        output_file_write(index, row, strlen(row)) ? writer_open(file->path, &spec) : NULL;
    free(row);
    return file->writer;
}

static bool write_band(const analysis *source, uint32_t band, float *interleaved, band_file *file)
{
    const fir_filter *filter = &source->bands->filters[band];
    const size_t count = band_samples_before(filter, source->end_frame) -
                         band_samples_before(filter, source->first_frame);
    for (uint32_t channel = 0; channel < source->channels; channel++) {
        const float *samples = analysis_samples(source, band, channel);
        for (size_t i = 0; i < count; i++) {
            interleaved[i * source->channels + channel] = samples[i];
        }
    }
    return writer_write(file->writer, interleaved, (int64_t)count);
}

static bool write_bands(analysis *source, band_file *files)
{
    float *interleaved = allocate_or_exit(source->channels, source->block_frames * sizeof(float));
    bool good = true;
    while (good && (good = analysis_advance(source)) && source->end_frame > source->first_frame) {
        for (uint32_t band = 0; good && band < source->bands->count; band++) {
            good = write_band(source, band, interleaved, &files[band]);
        }
    }
    free(interleaved);
    return good;
}

bool write_signals(analysis *source, const char *folder, bool replace)
{
    static const char headings[] = "file,centre_hz,decimation,rate_hz\n";
    const uint32_t count = source->bands->count;
    band_file *files = allocate_or_exit(count, sizeof *files);
    char *index_path = format_or_exit("%s/bands.csv", folder);
    output_file *index = output_file_open(index_path, replace);
    bool good = index && output_file_write(index, headings, strlen(headings));
    for (uint32_t band = 0; good && band < count; band++) {
        good = open_band(source, band, folder, replace, &files[band], index);
    }
    good = good && write_bands(source, files) &&
           (!replace || stale_outputs_move_aside(folder, kind_of(source->bands), count));

    for (uint32_t band = 0; band < count; band++) {
        if (good) {
            good = writer_commit(files[band].writer);
        } else {
            writer_discard(files[band].writer);
        }
        free(files[band].path);
    }
    if (good) {
        good = output_file_commit(index);
    } else {
        output_file_discard(index);
    }
    free(index_path);
    free(files);
    return good;
}
