// The checksum that ends a FLAC frame.
#ifndef WARPFX_FLAC_BITSTREAM_CRC_H
#define WARPFX_FLAC_BITSTREAM_CRC_H

#include <stddef.h>
#include <stdint.h>

uint16_t flac_crc16(const uint8_t *bytes, size_t count);

#endif
