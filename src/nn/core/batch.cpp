#include "nn/core/batch.hpp"

#include <algorithm>

namespace detect::nn {

Batch::Batch(std::span<const Sequence> sequences, at::Device device, bool few_shapes) : offsets{0} {
  int64_t longest = 0;
  for (const Sequence& sequence : sequences) longest = std::max<int64_t>(longest, sequence.size());
  const auto rounded = [&](int64_t size, int64_t step) {
    return few_shapes ? (size + step - 1) / step * step : size;
  };
  longest = rounded(longest, 16);
  std::vector<int64_t> all_ids;
  std::vector<int64_t> all_positions;
  std::vector<int64_t> rows;
  std::vector<int64_t> cells;
  std::vector<uint8_t> mask;
  for (const Sequence& sequence : sequences) {
    const int64_t size = sequence.size();
    for (int64_t position = 0; position < longest; ++position) {
      if (position < size) {
        all_ids.push_back(sequence[position]);
        all_positions.push_back(position);
        cells.push_back(rows.size());
      }
      rows.push_back(offsets.back() + std::min(position, size - 1));
      mask.push_back(position < size ? 1 : 0);
    }
    offsets.push_back(all_ids.size());
  }
  for (auto* by_row : {&all_ids, &all_positions, &cells}) by_row->resize(rounded(offsets.back(), 128));
  ids = to_tensor(all_ids, device);
  positions = to_tensor(all_positions, device);
  first_rows = to_tensor(offsets, device).slice(0, 0, -1);
  grid_rows = to_tensor(rows, device);
  grid_cells = to_tensor(cells, device);
  grid_mask = to_tensor(mask, device).to(at::kBool).view({-1, 1, 1, longest});
}

}  // namespace detect::nn
