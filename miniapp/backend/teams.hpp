#pragma once

#include <algorithm>

#include "backend/runtime.hpp"
#include "backend/share.hpp"
#include "backend/submit.hpp"

namespace yoke {

inline constexpr int threads_per_team = 256;  ///< vector lanes included
inline constexpr int most_teams = 2048;

using Team = Kokkos::TeamPolicy<GpuSpace>::member_type;

struct TeamShape {
  int teams;
  int lanes = 1;
  int scratch_bytes = 0;
};

/// Enough teams for `items`, at `per_team` each, up to `waves` for each multiprocessor.
inline int teams_for(const Offset items, const Offset per_team, const int waves) {
  const Offset most = std::min(gpu().multiprocessors * waves, most_teams);
  return static_cast<int>(std::clamp<Offset>((items + per_team - 1) / per_team, 1, most));
}

/// Queues a kernel of teams on the GPU. `Resident` of them share a multiprocessor's registers.
template <int Resident, class Functor>
void launch_teams(GpuQueue& queue, const char* label, const TeamShape shape, const Functor& functor) {
  submit(queue, [label, shape, functor](const GpuSpace& space) {
    Kokkos::TeamPolicy<GpuSpace, Kokkos::LaunchBounds<threads_per_team, Resident>> policy(
        space, shape.teams, gpu_is_emulated ? 1 : threads_per_team / shape.lanes, shape.lanes);
    if (shape.scratch_bytes > 0) policy.set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes));
    Kokkos::parallel_for(kokkos_label(label), policy, functor);
  });
}

/// The calling thread's share of `count` items, which all teams take in turn.
KOKKOS_INLINE_FUNCTION Share share_of(const Team& team, const Index count) {
  return {team.league_rank() * team.team_size() + team.team_rank(), count, team.league_size() * team.team_size()};
}

/// The sum of a variable of which each of a thread's vector lanes has its own, for all of them. Lanes that run in turn
/// have already added to the same one.
KOKKOS_INLINE_FUNCTION double sum_over_lanes(const Team& team, const int lanes, const double own) {
  double total = 0.0;
  bool is_first_turn = true;
  Kokkos::parallel_reduce(
      Kokkos::ThreadVectorRange(team, lanes),
      [&](int /*lane*/, double& sum) {
        if (grants_all_lanes || is_first_turn) sum += own;
        is_first_turn = false;
      },
      total);
  return total;
}

/// After this, each of a thread's vector lanes sees what the others have written. Kokkos has no call for it, but SYCL's
/// loop ends in a barrier, and so does CUDA's `single`. HIP's lanes never part.
KOKKOS_INLINE_FUNCTION void lane_barrier(const Team& team) {
#ifdef KOKKOS_ENABLE_SYCL
  Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 1), [](int /*lane*/) {});
#else
  Kokkos::single(Kokkos::PerThread(team), [] {});
#endif
}

/// The scratch space that a team needs for each call of sum_for_first_thread().
inline int scratch_for_sum(const int lanes = 1) {
  return static_cast<int>(sizeof(Sums)) * (threads_per_team / lanes + 1);
}

/// The sum over a team's threads, in a fixed order. Kokkos's own reduction takes several times as long, which counts in
/// a kernel of a few microseconds.
KOKKOS_INLINE_FUNCTION Sums sum_for_first_thread(const Team& team, const Sums& own) {
  constexpr int fan = 16;
  static_assert(fan * fan == threads_per_team);
  const int threads = team.team_size();
  const int thread = team.team_rank();
  auto* const part = static_cast<Sums*>(team.team_shmem().get_shmem(sizeof(Sums) * threads));
  Sums sum = own;
  YOKE_UNROLL
  for (int stride = fan; stride > 0; stride /= fan) {
    if (stride >= threads) continue;
    if (thread < stride * fan) Kokkos::single(Kokkos::PerThread(team), [&] { part[thread] = sum; });
    team.team_barrier();
    if (thread >= stride) continue;
    YOKE_UNROLL
    for (int k = 1; k < fan; ++k) {
      if (thread + k * stride < threads) sum += part[thread + k * stride];
    }
  }
  return sum;
}

/// Runs `body(team)`, which gives each thread's dot product or Sums, and leaves each team's total in `parts` unless
/// that is null. Kokkos's own reduction would limit the number of teams, and promises no order.
template <class Body>
struct SumOverTeams {
  Body body;
  Sums* parts;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const auto own = body(team);
    if (parts == nullptr) return;
    const Sums total = sum_for_first_thread(team, Sums{own});
    Kokkos::single(Kokkos::PerTeam(team), [&] { parts[team.league_rank()] = total; });
  }
};

/// Queues SumOverTeams, with its parts in `sums` unless that is null.
template <int Resident, class Body>
void sum_over_teams(GpuQueue& queue, const char* label, TeamShape shape, PartialSums* sums, const Body& body) {
  if (sums != nullptr) shape.scratch_bytes += scratch_for_sum(shape.lanes);
  launch_teams<Resident>(queue, label, shape,
                         SumOverTeams<Body>{body, sums != nullptr ? sums->append(shape.teams) : nullptr});
}

}  // namespace yoke
