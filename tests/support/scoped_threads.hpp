#pragma once

#include <omp.h>

namespace yoke {

/// Sets the number of OpenMP threads for as long as it lives.
class ScopedThreads {
 public:
  explicit ScopedThreads(const int threads) { omp_set_num_threads(threads); }
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;
  ~ScopedThreads() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

}  // namespace yoke
