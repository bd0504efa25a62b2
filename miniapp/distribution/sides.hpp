#pragma once

#include <exception>
#include <optional>

#include "backend/queue_timer.hpp"
#include "comm/communicator.hpp"
#include "core/seconds.hpp"
#include "core/stopwatch.hpp"
#include "distribution/layout.hpp"

namespace yoke {

/// The processors that share this rank's rows, and where their time goes. A side without rows is passed over.
class Sides {
 public:
  enum class Work { product, vectors };

  Sides(const Executor& gpu, Layout layout, Communicator ranks = {});
  Sides(const Sides&) = delete;
  Sides& operator=(const Sides&) = delete;

  const Layout& layout() const { return layout_; }
  const Communicator& ranks() const { return ranks_; }
  const Executor& on(const Processor side) const { return executors_[side]; }
  bool has(const Processor side) const { return layout_[side].rows > 0; }

  /// The GPU if it has rows, and else the CPU.
  Processor first() const { return has(Processor::gpu) ? Processor::gpu : Processor::cpu; }

  /// Calls `launch`, which starts kernels on `side`. What it runs in turn is timed as a part of it.
  template <class Launch>
  void run(const Processor side, const Work work, const Launch& launch) {
    if (!has(side)) return;
    if (!is_timed_) return launch();
    is_timed_ = false;
    if (side == Processor::cpu) {
      add_time(seconds_.cpu, launch);
    } else {
      (work == Work::product ? timers_->product : timers_->vectors).time(on(side).queue(), launch);
    }
    is_timed_ = true;
  }

  /// Calls `launch(side)` for both, so that they work at once.
  template <class Launch>
  void run_both(const Launch& launch) {
    for (const Processor side : both_sides) run(side, Work::vectors, [&] { launch(side); });
  }

  void wait_for_gpu();

  /// Calls `iterate`, waits for the GPU, and adds to `seconds` what the sides spent. Timing the GPU costs two events
  /// for each kernel, so nothing outside this call is timed.
  void time(Seconds& seconds, const std::function<void()>& iterate);

  /// For the halo and the reduction to add their waits to.
  Seconds& seconds() { return seconds_; }

  /// A rank that fails after an iteration's last sum still owes its neighbours the next halo. So the failure waits
  /// here until the halo or the end of time() asks for it.
  void hold_failure(std::exception_ptr failure) { failure_ = std::move(failure); }
  void throw_held_failure();

 private:
  struct Timers {
    QueueTimer product;
    QueueTimer vectors;
  };

  Layout layout_;
  Communicator ranks_;
  PerSide<Executor> executors_;
  std::optional<Timers> timers_;
  bool is_timed_ = false;
  Seconds seconds_;
  std::exception_ptr failure_;
};

}  // namespace yoke
