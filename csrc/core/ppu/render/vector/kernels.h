/* The vector kernels, written once for any width. Include one of the ops_*.h first. */
#ifndef CORE_PPU_RENDER_VECTOR_KERNELS_H
#define CORE_PPU_RENDER_VECTOR_KERNELS_H

#include "core/ppu/render/vector/backgrounds.h"
#include "core/ppu/render/vector/compose.h"
#include "core/ppu/render/vector/formats.h"
#include "core/ppu/render/vector/sprites.h"

static const Kernels kernels = {fetch_background, fetch_text, fetch_sprites, compose,
                                convert,          shrink,     pool};

#endif
