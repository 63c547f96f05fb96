#include "detect/base/parallel.hpp"

#include <omp.h>

#include <exception>

namespace detect {

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  if (count == 1 || within_parallel_for()) {
    for (size_t i = 0; i < count; ++i) body(i);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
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

size_t thread_count() { return omp_get_max_threads(); }

bool within_parallel_for() { return omp_get_level() > 0; }

}  // namespace detect
