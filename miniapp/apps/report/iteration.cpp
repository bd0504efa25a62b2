#include "apps/report/iteration.hpp"

#include <algorithm>

namespace yoke {

std::vector<RooflinePoint> roofline_points(const std::vector<Ranking>& rankings, const Results& results) {
  std::vector<RooflinePoint> points;
  for (const Ranking& ranking : rankings) {
    for (const Finalist& finalist : ranking.finalists) {
      const Case& measured = *finalist.measured;
      if (!measured.work || measured.emulated) continue;
      const Work& work = *measured.work;
      for (const bool is_gpu : {false, true}) {
        const SideLoad& load = is_gpu ? work.load.gpu : work.load.cpu;
        const Estimate& seconds = is_gpu ? measured.busy.gpu : measured.busy.cpu;
        if (load.rows == 0.0 || seconds.low <= 0.0) continue;
        // The sides' entries of a hierarchy are not recorded, so those go by their bytes.
        const double on_gpu = work.load.levels == 0 ? work.gpu_share
                                                    : bytes_moved(work.load.gpu) /
                                                          (bytes_moved(work.load.gpu) + bytes_moved(work.load.cpu));
        // A multiplication and an addition for each entry, and in each of two dot products and three updates.
        const double flops = 2.0 * work.products * work.entries * (is_gpu ? on_gpu : 1.0 - on_gpu) + 10.0 * load.rows;
        const double bytes = bytes_moved(load);
        const ReadLimits& limits = results.limits;
        const bool is_probed = measured.ranks == 1 && (is_gpu || work.threads == limits.threads);
        points.push_back({ranking.problem,
                          &measured,
                          is_gpu,
                          flops / bytes,
                          {bytes / seconds.median, bytes / seconds.high, bytes / seconds.low},
                          is_probed ? (is_gpu ? limits.gpu : limits.cpu) : std::nullopt});
      }
    }
  }
  return points;
}

std::vector<const Case*> splits_to_draw(const Ranking& ranking) {
  std::vector<const Case*> splits;
  for (const Finalist& finalist : ranking.finalists) {
    const Case& best = *finalist.measured;
    if (best.processors != Processors::hybrid || !best.work || best.busy.cpu.median <= 0.0) continue;
    if (best.work->load.levels > 0) continue;  // A cycle has no three phases to draw.
    splits.push_back(&best);
    for (const Case& other : ranking.problem->cases) {
      const bool is_alike = other.gpu_fraction == best.gpu_fraction && other.variant == best.variant;
      if (is_alike && &other != &best && other.memory == "explicit" && other.time && other.work)
        splits.push_back(&other);
    }
  }
  return splits;
}

std::vector<TimelineBar> timeline_of(const Case& measured) {
  const BusyTimes& busy = measured.busy;
  // One stream copies to the GPU and then to the host. Without a halo, no row can start until its side has all of p.
  const auto side = [&](const char* lane, const Estimate& seconds, const double arrival) {
    const double slack = std::max(0.0, measured.seconds_per_iteration - seconds.median);
    return TimelineBar{lane, measured.work->load.halo_is_hidden ? 0.0 : std::min(arrival, slack), seconds};
  };
  return {side("gpu", busy.gpu, busy.copy_to_gpu.median),
          side("cpu", busy.cpu, busy.copy_to_gpu.median + busy.copy_to_host.median),
          {"copy_to_gpu", 0.0, busy.copy_to_gpu},
          {"copy_to_host", busy.copy_to_gpu.median, busy.copy_to_host}};
}

std::vector<ResidualPoint> residual_curve(const Case& measured) {
  if (measured.emulated) return {};
  constexpr std::int64_t most_steps = 80;
  const auto last = static_cast<std::int64_t>(measured.residual_history.size()) - 1;
  const std::int64_t steps = std::min(last, most_steps);
  std::vector<ResidualPoint> curve;
  for (std::int64_t step = 0; step <= steps && last > 0; ++step) {
    // Closer together at first, for a logarithmic axis.
    const std::int64_t iteration = step + (last - steps) * step * step / (steps * steps);
    const double residual = measured.residual_history[static_cast<std::size_t>(iteration)];
    const double seconds = measured.setup.median + measured.seconds_per_iteration * static_cast<double>(iteration);
    if (residual > 0.0) curve.push_back({iteration, seconds, residual});
  }
  return curve;
}

}  // namespace yoke
