#pragma once

#include "backend/executor.hpp"
#include "krylov/recurrence.hpp"

namespace yoke {

/// CG's scalars in GPU memory, for the length of one run.
class ResidentState {
 public:
  explicit ResidentState(const Executor& gpu) : queue_(gpu.queue()) {}

  CgState* on_gpu() const { return on_gpu_.data(); }

  void begin(const Recurrence& cg) {
    pinned_(0).cg = cg;
    queue_.copy_to_gpu(&on_gpu()->cg, &pinned_(0).cg, sizeof cg);
    queue_.record(began_);
  }

  /// Comes after the run's work is queued.
  void end() { queue_.record(ended_); }

  /// The copy is queued only now, since a copy engine that waits with it might hold up others that the run needs.
  const CgState& wait() {
    queue_.copy_to_host(pinned_.data(), on_gpu(), sizeof(CgState));
    queue_.wait();
    return pinned_(0);
  }

  double gpu_seconds() const { return ended_.seconds_since(began_); }

 private:
  GpuQueue& queue_;
  View<CgState> on_gpu_ = allocate_for_gpu<CgState*>("yoke::krylov::state", 1);
  View<CgState> pinned_ = allocate_for_gpu<CgState*, PinnedMemory>("yoke::krylov::state", 1);
  Event began_;
  Event ended_;
};

}  // namespace yoke
