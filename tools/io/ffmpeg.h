// FFmpeg's libraries, opened when a file first needs them. Loading them takes 35 ms, which is
// longer than a WAV file may take to encode. av->NAME is the function NAME.
#ifndef WARPFX_TOOLS_IO_FFMPEG_H
#define WARPFX_TOOLS_IO_FFMPEG_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/adler32.h>
#include <libavutil/avstring.h>
#include <libavutil/base64.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>

// clang-format off
#define FFMPEG_FUNCTIONS(F)                                                                        \
    F(av_adler32_update) F(av_base64_decode) F(av_base64_encode) F(av_channel_layout_compare)      \
    F(av_channel_layout_default) F(av_channel_layout_from_mask) F(av_d2q) F(av_dict_get)           \
    F(av_dict_count) \
    F(av_find_best_stream) F(av_frame_alloc) F(av_frame_free) F(av_frame_get_buffer)               \
    F(av_frame_make_writable) F(av_freep) F(av_get_bytes_per_sample) F(av_get_packed_sample_fmt)   \
    F(av_log_set_level) F(av_malloc) F(av_match_name) F(av_opt_set) F(av_opt_set_int)              \
    F(av_packet_alloc) F(av_packet_free) F(av_packet_rescale_ts) F(av_packet_unref)                \
    F(av_probe_input_buffer2) F(av_read_frame) F(av_strerror) F(av_write_frame)                    \
    F(av_write_trailer) F(avcodec_alloc_context3) F(avcodec_descriptor_get)                        \
    F(avcodec_find_encoder_by_name) F(avcodec_free_context) F(avcodec_open2)                       \
    F(avcodec_parameters_from_context) F(avcodec_parameters_to_context) F(avcodec_receive_frame)   \
    F(avcodec_receive_packet) F(avcodec_send_frame) F(avcodec_send_packet)                         \
    F(avformat_alloc_context) F(avformat_alloc_output_context2) F(avformat_close_input)            \
    F(avformat_find_stream_info) F(avformat_free_context) F(avformat_new_stream)                   \
    F(avformat_open_input) F(avformat_write_header) F(avio_alloc_context) F(avio_context_free)     \
    F(swr_alloc_set_opts2) F(swr_convert) F(swr_free) F(swr_get_out_samples) F(swr_init)
// clang-format on

typedef struct {
#define FFMPEG_FIELD(name) __typeof__(name) *(name);
    FFMPEG_FUNCTIONS(FFMPEG_FIELD)
} ffmpeg_functions;

extern const ffmpeg_functions *const av;

/// NULL once `av` is ready, or else why it can't be. Thread-safe.
const char *ffmpeg_load(void);

typedef struct {
    char text[AV_ERROR_MAX_STRING_SIZE];
} ffmpeg_error;

ffmpeg_error ffmpeg_explain(int code);

/// Frees a context of our own callbacks, which may be NULL, and its buffer.
void ffmpeg_free_io(AVIOContext *io);

#endif
