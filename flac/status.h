// How a call into the codec ended. The codec neither prints nor exits.
#ifndef WARPFX_FLAC_STATUS_H
#define WARPFX_FLAC_STATUS_H

typedef enum {
    FLAC_OK,
    FLAC_NO_MEMORY,
    FLAC_CALLBACK_FAILED, ///< The caller's own reading or writing, so it knows the cause

    FLAC_UNSUPPORTED_FORMAT,
    FLAC_NOT_SUBSET,
    FLAC_TOO_LONG,
    FLAC_METADATA_TOO_LARGE,
    FLAC_BAD_PICTURE,
    FLAC_DEVICE_FAILED,
    FLAC_VERIFY_FAILED,

    FLAC_NO_STREAM,
    FLAC_BAD_STREAMINFO,
    FLAC_BAD_METADATA,
    FLAC_CUT_OFF,
    FLAC_BAD_FRAME,
    FLAC_MISSING_FRAME,
    FLAC_FORMAT_CHANGES,
    FLAC_SAMPLE_OVERFLOW,
    FLAC_LONGER_THAN_STATED,
    FLAC_WRONG_MD5,
    FLAC_STATUS_COUNT
} flac_status;

/// A clause about the file, such as "it is cut off".
const char *flac_status_text(flac_status status);

#endif
