// The tags and pictures of the command line. A function that fails has reported why.
#ifndef WARPFX_TOOLS_FLAC_ADDITIONS_H
#define WARPFX_TOOLS_FLAC_ADDITIONS_H

#include "flac/metadata.h"
#include "tools/io/byte_list.h"

/// NAME=VALUE, or NAME=FILE.
bool additions_take_tag(flac_metadata *additions, const char *text, bool names_file);

/// FILE, or flac's TYPE|MIME|DESCRIPTION|WxHxDEPTH/COLOURS|FILE.
bool additions_take_picture(flac_metadata *additions, const char *text);

/// Added tags take the place of those with their names.
flac_status additions_apply(flac_metadata *metadata, const flac_metadata *additions);

/// A text file of up to 16 MiB as UTF-8, for free(); NULL on failure.
char *additions_read_text(const char *path);

#endif
