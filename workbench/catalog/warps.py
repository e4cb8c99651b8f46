"""Patterns for CUDA's names that work on the 32 lanes of a warp."""

WARP_FUNCTION = (
    r"__(?:(?:shfl(?:_up|_down|_xor)?|ballot|any|all|uni|match_a(?:ny|ll)|reduce_(?:add|min|max|and|or|xor))_sync"
    r"|syncwarp|activemask)"
)
MATRIX_FUNCTION = r"(?:load|store)_matrix_sync|mma_sync"
TENSOR_CORES_HEADER = "tensor_cores.h"
WARP_GROUP = r"tiled_partition|thread_block_tile|coalesced_(?:threads|group)"
