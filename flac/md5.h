// libcrypto's MD5. Its newer interface takes as long to start as a second of audio takes to encode.
#ifndef WARPFX_FLAC_MD5_H
#define WARPFX_FLAC_MD5_H

#define OPENSSL_API_COMPAT 10101
#include <openssl/md5.h>

#endif
