// Carries blocks from one thread of the chain to the next, in a bounded amount of memory.
#ifndef WARPFX_TOOLS_RENDER_FIFO_H
#define WARPFX_TOOLS_RENDER_FIFO_H

#include "tools/render/block.h"

#include <stdbool.h>

typedef struct block_fifo block_fifo;

block_fifo *fifo_new(uint32_t channels);

/// `fifo` may be NULL.
void fifo_free(block_fifo *fifo);

/// Waits for a block to fill. False once the FIFO is closed.
bool fifo_claim(block_fifo *fifo, signal_block *block);

/// Passes on the block that was last claimed, or a part of it.
void fifo_send(block_fifo *fifo, signal_block block);

/// Waits for the next block, which lasts until the next call. False once the FIFO is closed and
/// empty.
bool fifo_receive(block_fifo *fifo, signal_block *block);

/// Tells the other end that this one has stopped, for whatever reason.
void fifo_close(block_fifo *fifo);

#endif
