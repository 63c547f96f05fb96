#pragma once

#include "detect/nn/types.hpp"
#include "nn/core/torch.hpp"

namespace detect::nn {

// Sequences end to end, without padding. None may be empty.
struct Batch {
  // oneDNN compiles bf16 kernels anew for every shape, which can take longer than running them. With
  // `few_shapes`, sizes are rounded up by filler rows at the end, which no sequence sees.
  Batch(std::span<const Sequence> sequences, at::Device device, bool few_shapes = false);

  std::vector<int64_t> offsets;  // Where each sequence starts, and where the last ends.
  Tensor ids;
  Tensor positions;
  Tensor first_rows;

  // For libtorch's attention, which wants a [sequences, longest] grid.
  Tensor grid_rows;   // The row that fills each cell.
  Tensor grid_cells;  // The cell of each row.
  Tensor grid_mask;   // [sequences, 1, 1, longest]: false for a filler.
};

}  // namespace detect::nn
