#pragma once

#include <cstddef>
#include <functional>

namespace detect {

// Calls body(0) to body(count - 1) on the OpenMP threads, which libtorch and oneDNN share.
// If calls throw, one of their exceptions is thrown again here.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

}  // namespace detect
