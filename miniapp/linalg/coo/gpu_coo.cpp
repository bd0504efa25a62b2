#include "linalg/coo/gpu_coo.hpp"

#include <algorithm>
#include <utility>

#include "backend/parallel.hpp"
#include "backend/teams.hpp"

namespace yoke {
namespace {

constexpr int team_slots = team_strip_rules.most_slots;
static_assert(team_strip_rules.threads == threads_per_team);

/// A team takes a strip.
template <class Update>
struct CooProduct {
  CooView a;
  const Strip* strips;
  Index count;
  const double* x;
  Update update;

  KOKKOS_INLINE_FUNCTION double operator()(const Team& team) const {
    auto* slot = static_cast<double*>(team.team_shmem().get_shmem(sizeof(double) * team_slots));
    const int threads = YOKE_ON_GPU ? threads_per_team : team.team_size();
    const auto own = strip_team(team.team_rank(), threads, slot, [&] { team.team_barrier(); });
    double dot = 0.0;
    for (Index k = team.league_rank(); k < count; k += team.league_size()) dot += a.multiply(strips[k], own, x, update);
    return dot;
  }
};

void write_coo_values(const Executor& builder, const SideRows& rows, const std::uint32_t* source,
                      const std::size_t count, double* to) {
  parallel_for(
      builder, "yoke::linalg::write_coo_values", count,
      KOKKOS_LAMBDA(const std::size_t k) { to[k] = rows.scale * rows.a.value[source[k]]; });
}

}  // namespace

GpuCoo::GpuCoo(const Executor& gpu, const SideLayout& layout, CooPlan plan)
    : gpu_(gpu), layout_(layout), plan_(std::move(plan)), long_rows_(gpu, layout) {
  constexpr const char* label = "yoke::linalg::strips";
  strips_ = gpu.mirror(label, plan_.strips);
  team_strips_ = gpu.mirror(label, plan_.team_strips);
  first_strip_ = gpu.mirror(label, plan_.first_strip);
  value_ = gpu.allocate<double>(label, plan_.key.size());
  view_ = {strips_.data(), first_strip_.data(),    plan_.key.on(gpu), plan_.base.on(gpu),
           value_.data(),  plan_.slot_end.on(gpu), plan_.slot_bits};
}

void GpuCoo::store_values(const SideRows& all, const Executor& builder) {
  long_rows_.store_values(all, builder);
  gpu_.write_from<double>(builder, value_.data(), value_.size(),
                          [&](const std::size_t first, const std::size_t count, double* to) {
                            write_coo_values(builder, all, plan_.source.on(builder) + first, count, to);
                          });
}

void GpuCoo::multiply(const Part part, const double* x, const RowUpdate& update, PartialSums* sums) {
  const Range tiles = layout_.tiles_of(part);
  const Strip* const first = team_strips_.data() + plan_.first_team_strip[tiles.begin];
  const Index count = plan_.first_team_strip[tiles.end] - plan_.first_team_strip[tiles.begin];
  // The long rows' part of the sum needs room too.
  const int teams = std::min(teams_for(count, 1, 2 * resident_teams), most_teams / 2);
  const auto launch = [&](const auto& own) {
    sum_over_teams<resident_teams>(gpu_.queue(), "yoke::linalg::multiply_coo",
                                   {teams, 1, sizeof(double) * (team_slots + 2)}, sums,
                                   CooProduct<std::decay_t<decltype(own)>>{view_, first, count, x, own});
  };
  update.is_plain(x) ? launch(PlainUpdate{x, update.y}) : launch(update);
  if (part == layout_.last_part()) long_rows_.multiply(x, update, sums);
}

}  // namespace yoke
