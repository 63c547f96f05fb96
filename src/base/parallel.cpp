#include "detect/base/parallel.hpp"

#include <exception>

namespace detect {

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (size_t i = 0; i < count; ++i) {
    try {
      body(i);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace detect
