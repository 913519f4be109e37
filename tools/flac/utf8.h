// Tags and file names, which may be in any encoding, as text for FLAC and JSON.
#ifndef WARPFX_TOOLS_FLAC_UTF8_H
#define WARPFX_TOOLS_FLAC_UTF8_H

/// A copy of `text` to be freed, converted from Windows-1252 unless it is UTF-8.
char *text_as_utf8(const char *text);

#endif
