#pragma once

// Kokkos kernels on an Executor. Each is compiled for both processors, and the Executor decides at run time.

#include "backend/cpu_kernels.hpp"
#include "backend/executor.hpp"
#include "backend/teams.hpp"
#include "core/algorithm.hpp"
#include "core/row_part.hpp"

namespace yoke {

/// Calls `body(i)` for each i below `count`.
template <class Count, class Body>
void parallel_for(const Executor& on, const char* label, const Count count, const Body& body) {
  using Indices = Kokkos::IndexType<Count>;
  if (count == 0) return;
  if (!on.is_gpu())
    return Kokkos::parallel_for(kokkos_label(label), Kokkos::RangePolicy<CpuSpace, Indices>(0, count), body);
  submit(on.queue(), [label, count, body](const GpuSpace& space) {
    Kokkos::parallel_for(kokkos_label(label), Kokkos::RangePolicy<GpuSpace, Indices>(space, 0, count), body);
  });
  // Freeing memory waits for a real GPU, so `body` may point into Views that are about to go.
  if (gpu_is_emulated) on.wait();
}

/// The same for items that are much work, and unequal. A CPU thread that is done takes some from the others.
template <class Count, class Body>
void parallel_for_uneven(const Executor& on, const char* label, const Count count, const Body& body) {
  if (on.is_gpu()) return parallel_for(on, label, count, body);
  for_each_chunk(label, static_cast<Offset>(count), 1, [&](const Offset first, const Offset end) {
    // No store can change a copy, so it stays in registers.
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
    const Body own = body;
    for (auto i = static_cast<Count>(first); i < static_cast<Count>(end); ++i) own(i);
  });
}

template <class T, class Count, class Body>
struct ReduceInTeam {
  Body body;
  Count count;
  T* parts;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    T* of_thread = static_cast<T*>(team.team_shmem().get_shmem(sizeof(T) * team.team_size()));
    const int thread = team.team_rank();
    const Share share = share_of(team, 0);
    T own{};
    for (Count i = share.first; i < count; i += share.stride) body(i, own);
    of_thread[thread] = own;
    for (int half = team.team_size() / 2; half > 0; half /= 2) {
      team.team_barrier();
      if (thread < half) of_thread[thread] += of_thread[thread + half];
    }
    if (thread == 0) parts[team.league_rank()] = of_thread[0];
  }
};

/// Calls `body(i, part)` for each i below `count`, and returns the parts joined with += in a fixed order. T{} is the
/// identity. It waits for the GPU. A CPU thread or a GPU team takes at least `grain` items at a time.
template <class T, class Count, class Body>
T parallel_reduce(const Executor& on, const char* label, const Count count, const Body& body,
                  const Offset grain = 1024) {
  static_assert(sizeof(T) * most_teams <= Executor::result_bytes);
  if (!on.is_gpu()) return cpu_reduce<T>(label, count, body, grain);
  const TeamShape shape{teams_for(count, max_of<Offset>(grain, threads_per_team), 4), 1,
                        sizeof(T) * (threads_per_team + 1)};
  T* parts = static_cast<T*>(on.results());
  launch_teams<4>(on.queue(), label, shape, ReduceInTeam<T, Count, Body>{body, count, parts});
  on.wait();
  T total{};
  for (int team = 0; team < shape.teams; ++team) total += parts[team];
  return total;
}

/// For parallel_reduce: the least item that was noted, such as the first row with a fault.
template <class T>
struct Least {
  T item{};
  bool exists = false;

  KOKKOS_INLINE_FUNCTION void note(const T& other) {
    if (!exists || other < item) *this = {other, true};
  }
  KOKKOS_INLINE_FUNCTION void operator+=(const Least& other) {
    if (other.exists) note(other.item);
  }
};

/// Replaces each count with the sum of those before it. The last element has no count, and gets the total, which is
/// returned.
template <class T>
T prefix_sum(const Executor& on, const char* label, const View<T>& counts);

template <class Body>
struct OnShare {
  Body body;
  Index count;

  KOKKOS_INLINE_FUNCTION Sums operator()(const Team& team) const { return body(share_of(team, count)); }
};

/// A thread takes a full batch of loads before another team is worth its part in the sum. Two teams keep a
/// multiprocessor's share of memory busy, and more only take longer to start.
inline TeamShape shape_for_vectors(const Index count) { return {teams_for(count, 4 * threads_per_team, 2)}; }

/// A pass over vectors: calls `body(share)` for shares that cover `count` items, and leaves the Sums that it returns in
/// `sums` unless that is null. It does not wait for the GPU.
template <class Body>
void for_each_share(const Executor& on, const char* label, const Index count, PartialSums* sums, const Body& body) {
  if (count == 0) return;
  if (on.is_gpu())
    return sum_over_teams<4>(on.queue(), label, shape_for_vectors(count), sums, OnShare<Body>{body, count});
  const int shares = std::clamp(count / 512, 1, on.threads());
  Sums* parts = sums != nullptr ? sums->append(shares) : nullptr;
  for_each_task(label, shares, [&](const int share) {
    const Range items = RowPart{share, shares}.of(count);
    const Sums own = body(Share{items.begin, items.end, 1});
    if (parts != nullptr) parts[share] = own;
  });
}

/// A grain for parallel_reduce() over rows, which may be long.
inline constexpr Offset few_rows = 64;

/// How many neighbouring GPU threads should share a row: the power of two that gives each about `per_lane` of its
/// `items`.
inline int lanes_for(const Executor& on, const double items, const double per_lane = 4.0) {
  int lanes = 1;
  while (on.is_gpu() && lanes < gpu_lanes && lanes * per_lane < items) lanes *= 2;
  return lanes;
}

/// Copies `entries` of one vector to the same places in another. For the GPU, either may lie in pinned memory.
void copy_entries(GpuQueue& queue, double* to, const double* from, Range entries);

}  // namespace yoke
