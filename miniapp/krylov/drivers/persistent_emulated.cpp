// The persistent kernel as one host thread. It speaks to the CPU side exactly as the CUDA kernel's link does.

#include <vector>

#include "backend/submit.hpp"
#include "core/stopwatch.hpp"
#include "krylov/cg.hpp"
#include "krylov/drivers/persistent_kernel.hpp"

namespace yoke {
namespace {

class EmulatedIteration {
 public:
  EmulatedIteration(const PersistentWork& work, const std::uint32_t sequence)
      : work_(work), mailbox_(work.grid.cpu.mailbox), sequence_(sequence) {}

  double multiply() const {
    send_halo();
    double dot = multiply_tiles({0, work_.first_boundary_tile});
    fetch_halo();
    dot += multiply_tiles({work_.first_boundary_tile, work_.tiles});
    dot += work_.long_rows.multiply({0, work_.long_rows.pieces}, work_.vectors.p);
    work_.long_rows.complete({0, work_.tile_start[work_.tiles]}, plain_product(work_.vectors.p, work_.vectors.q));
    return add_cpu({dot, 0.0}, Round::curvature).dot;
  }

  Sums update_residual(const double alpha) const {
    const Share items{0, work_.tile_item_start[work_.tiles], 1};
    return add_cpu(yoke::update_residual(work_.vectors, work_.inverse, alpha, items), Round::residual);
  }

  void update_direction(const double alpha, const double beta) const {
    const Share rows{0, work_.tile_start[work_.tiles], 1};
    yoke::update_direction(work_.vectors, work_.inverse.kind != PreconditionerKind::none, alpha, beta, rows);
  }

  Step* log() const { return work_.state->log; }

 private:
  double multiply_strips(const Range tiles) const {
    const CooView& a = work_.coo;
    std::vector<double> slots(work_.caches.shared_bytes / sizeof(double));
    const auto alone = strip_team(0, 1, slots.data(), [] {});
    double dot = 0.0;
    for (Index k = a.first_strip[tiles.begin]; k < a.first_strip[tiles.end]; ++k)
      dot += a.multiply(a.strip[k], alone, work_.vectors.p, PlainUpdate{work_.vectors.p, work_.vectors.q});
    return dot;
  }

  double multiply_tiles(const Range tiles) const {
    if (work_.segments == nullptr) return multiply_strips(tiles);
    double dot = 0.0;
    const int per_tile = persistent_warps(work_.has_runs);
    for (int number = tiles.begin * per_tile; number < tiles.end * per_tile; ++number) {
      const WarpSegment& segment = work_.segments[number];
      for (const std::byte* record = segment.begin; record < segment.end; record += slice_at(record).bytes()) {
        dot += multiply_slice(record, work_.p(), plain_product(work_.vectors.p, work_.vectors.q));
      }
    }
    return dot;
  }

  void send_halo() const {
    if (mailbox_ == nullptr) return;
    if (work_.grid.cpu.uses_copy_engines()) {
      work_.grid.mailbox->sequence = sequence_;
      return release(mailbox_->gpu_is_ready, sequence_);
    }
    copy_share(work_.grid.cpu.p, work_.vectors.p, {work_.grid.cpu.sent.begin, work_.grid.cpu.sent.end, 1});
    release(mailbox_->from_gpu.halo, sequence_);
  }

  void fetch_halo() const {
    if (mailbox_ == nullptr) return;
    if (work_.grid.cpu.uses_copy_engines()) return acquire(*mailbox_, mailbox_->from_gpu.halo, sequence_);
    acquire(*mailbox_, mailbox_->from_cpu.halo, sequence_);
    copy_share(work_.vectors.p, work_.grid.cpu.p, {work_.grid.cpu.ghosts.begin, work_.grid.cpu.ghosts.end, 1});
  }

  Sums add_cpu(Sums sums, const Round round) const {
    if (mailbox_ == nullptr) return sums;
    post(mailbox_->from_gpu.message(round), sequence_, sums);
    const Stopwatch waiting;
    sums += receive(*mailbox_, mailbox_->from_cpu.message(round), sequence_);
    mailbox_->gpu_wait_ns += static_cast<std::int64_t>(1e9 * waiting.seconds());
    return sums;
  }

  PersistentWork work_;
  Mailbox* mailbox_;
  std::uint32_t sequence_;
};

}  // namespace

void launch_persistent(GpuQueue& queue, const PersistentWork& work, const int iterations,
                       const std::uint32_t first_sequence) {
  // A task for each iteration, so that the queue's seeded delays fall between them.
  for (int k = 0; k < iterations; ++k) {
    submit(queue, [on = EmulatedIteration(work, first_sequence + k), state = work.state](const GpuSpace& /*space*/) {
      conjugate_gradients(on, state->cg, 1);
    });
  }
}

}  // namespace yoke
