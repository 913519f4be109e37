#include "flac/status.h"

const char *flac_status_text(flac_status status)
{
    static const char *const texts[FLAC_STATUS_COUNT] = {
        [FLAC_OK] = "it is sound",
        [FLAC_NO_MEMORY] = "there is not enough memory",
        [FLAC_CALLBACK_FAILED] = "reading or writing failed",
        [FLAC_UNSUPPORTED_FORMAT] = "FLAC holds 1 to 8 channels of 4 to 32 bits, up to 1048575 Hz",
        [FLAC_NOT_SUBSET] = "those settings are beyond the streamable subset at its rate",
        [FLAC_TOO_LONG] = "it is longer than FLAC's 2^36 samples",
        [FLAC_METADATA_TOO_LARGE] =
            "its metadata is too large: a picture or all tags may take 16 MiB, and the whole 1 GiB",
        [FLAC_BAD_PICTURE] = "a picture's media type is not plain ASCII",
        [FLAC_DEVICE_FAILED] = "the GPU gave a wrong result; --backend cpu does without it",
        [FLAC_VERIFY_FAILED] = "it failed verification",
        [FLAC_NO_STREAM] = "it is not FLAC",
        [FLAC_BAD_STREAMINFO] = "its STREAMINFO is damaged",
        [FLAC_BAD_METADATA] = "its metadata is damaged",
        [FLAC_CUT_OFF] = "it is cut off",
        [FLAC_BAD_FRAME] = "a frame is damaged",
        [FLAC_MISSING_FRAME] = "a frame is missing",
        [FLAC_FORMAT_CHANGES] = "its rate, channels or depth change",
        [FLAC_SAMPLE_OVERFLOW] = "a sample is beyond its bit depth",
        [FLAC_LONGER_THAN_STATED] = "it is longer than its STREAMINFO says",
        [FLAC_WRONG_MD5] = "its audio doesn't match its MD5",
    };
    return texts[status];
}
