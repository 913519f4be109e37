// A cue sheet's text as FLAC's CUESHEET block (RFC 9639, section 8.7).
#ifndef WARPFX_TOOLS_FLAC_CUE_SHEET_H
#define WARPFX_TOOLS_FLAC_CUE_SHEET_H

#include "flac/format.h"
#include "flac/metadata.h"
#include "tools/io/byte_list.h"

/// Appends the block's body, for audio of this format and length. A failure is reported.
bool cue_sheet_read(byte_list *body, const char *path, const flac_format *format, int64_t length);

/// Appends the position of each index in a block, as an int64_t.
void cue_sheet_list_indexes(byte_list *positions, const flac_item *block);

#endif
