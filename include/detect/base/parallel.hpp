#pragma once

#include <cstddef>
#include <functional>

namespace detect {

// Calls body(0) to body(count - 1) on the OpenMP threads, which libtorch and oneDNN share.
// If calls throw, one of their exceptions is thrown again here. Within another, it uses one thread.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

size_t thread_count();
bool within_parallel_for();

}  // namespace detect
