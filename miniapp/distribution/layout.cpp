#include "distribution/layout.hpp"

#include <algorithm>
#include <vector>

#include "backend/parallel.hpp"

namespace yoke {
namespace {

struct TileEnd {
  Index group;
  Index row;
  Offset entry;
};

/// For each group of a run and its end, the entries of the long rows before it. Empty if there are none.
View<Offset> count_long_entries(const Executor& on, const GroupsView& groups, const Range run, const Index longest) {
  const auto entries_of = KOKKOS_LAMBDA(const Index k) {
    const Offset length = groups.row_length(run.begin + k);
    return length > longest ? length * groups.rows(run.begin + k).size() : 0;
  };
  constexpr const char* label = "yoke::distribution::count_long_entries";
  const auto add = KOKKOS_LAMBDA(const Index k, Offset& sum) { sum += entries_of(k); };
  if (longest == INT32_MAX || parallel_reduce<Offset>(on, label, run.size(), add) == 0) return {};
  auto before = on.allocate<Offset>(label, run.size() + std::size_t{1});
  parallel_for(
      on, label, run.size(), KOKKOS_LAMBDA(const Index k) { before(k) = entries_of(k); });
  prefix_sum(on, label, before);
  return before;
}

/// Adds the tiles of `run` to `side`, and returns their numbers.
Range cut_tiles(const Executor& on, const GroupsView& groups, const GroupRun& run, const Tiling& tiling,
                SideLayout& side) {
  const int first_tile = side.tiles();
  if (run.rows.empty()) return {first_tile, first_tile};
  const Offset per_row = tiling.entries_per_row;
  const Offset per_entry = tiling.balance == Balance::work ? 1 : 0;
  const View<Offset> long_before = count_long_entries(on, groups, run.groups, tiling.longest_row);
  if (long_before.size() > 0) side.longest_in_tile = tiling.longest_row;
  const auto ends = on.allocate<TileEnd>("yoke::distribution::tile_ends", tiling.tiles);
  parallel_for(
      on, "yoke::distribution::cut_tiles", tiling.tiles, KOKKOS_LAMBDA(const int tile) {
        const auto before = [&](const Index k) {
          const Offset left_out = long_before.size() > 0 ? long_before(k - run.groups.begin) : 0;
          return TileEnd{k - run.groups.begin, groups.rows_before(k) - run.rows.begin,
                         groups.entries_before(k) - groups.entries_before(run.groups.begin) - left_out};
        };
        const auto work = [&](const Index k) { return per_row * before(k).row + per_entry * before(k).entry; };
        const Offset goal = work(run.groups.end) * (tile + 1) / tiling.tiles;
        const bool is_last = tile + 1 == tiling.tiles;  // It takes any rows that cost nothing.
        const auto is_end = [&](const Index k) { return !is_last && work(k) >= goal; };
        ends(tile) = before(first_where(run.groups.begin, run.groups.end, is_end));
      });
  for (const TileEnd& end : on.to_host(ends)) {
    side.tile_group_start.push_back(side.tile_group_start[first_tile] + end.group);
    side.tile_start.push_back(side.tile_start[first_tile] + end.row);
    side.tile_entry_start.push_back(side.tile_entry_start[first_tile] + end.entry);
  }
  return {first_tile, side.tiles()};
}

/// Neighbouring groups of one tile, which are sorted among themselves or not at all.
struct Window {
  Range groups;
  bool sorts;
  bool on_cpu;
};

void add_windows(const SideLayout& side, const Index first_group, const Index sorted, const bool on_cpu,
                 std::vector<Window>& windows) {
  const Index size = sorted > 0 ? sorted : 256;
  for (int tile = 0; tile < side.tiles(); ++tile) {
    const Index last = first_group + side.tile_group_start[tile + 1];
    for (Index first = first_group + side.tile_group_start[tile]; first < last; first = windows.back().groups.end) {
      windows.push_back({{first, last - first < size + size / 2 ? last : first + size}, sorted > 0, on_cpu});
    }
  }
}

/// Whether padding a warp's rows to their longest would cost more than sorting, which scatters their reads of p.
KOKKOS_INLINE_FUNCTION bool is_ragged(const GroupsView& groups, const Range window) {
  Offset padded = 0;
  for (Index k = window.begin; k < window.end;) {
    Offset rows = 0;
    Index longest = 0;
    for (; k < window.end && rows < gpu_lanes; ++k) {
      rows += groups.rows(k).size();
      longest = max_of(longest, groups.row_length(k));
    }
    padded += rows * longest;
  }
  const Offset stored = groups.entries_before(window.end) - groups.entries_before(window.begin);
  return padded > stored + stored / 14;
}

/// Leaves `sorts` set only where it pays, and returns whether that is anywhere.
bool choose_sorted(const Executor& on, const GroupsView& groups, const View<Window>& windows) {
  // One window is enough work for a thread, so the count is a kernel of its own.
  parallel_for_uneven(
      on, "yoke::distribution::find_ragged_rows", windows.size(), KOKKOS_LAMBDA(const std::size_t w) {
        windows(w).sorts = windows(w).sorts && is_ragged(groups, windows(w).groups);
      });
  return 0 < parallel_reduce<Index>(
                 on, "yoke::distribution::count_ragged_rows", windows.size(),
                 KOKKOS_LAMBDA(const std::size_t w, Index& count) { count += windows(w).sorts ? 1 : 0; });
}

/// Sorts a window's row lengths into a few classes of equal width. Rows far above the mean share the first.
class LengthClasses {
 public:
  static constexpr int count = 128;

  KOKKOS_INLINE_FUNCTION LengthClasses(const GroupsView& groups, const Range window) {
    Index longest = 0;
    Offset total = 0;
    for (Index k = window.begin; k < window.end; ++k) {
      shortest_ = min_of(shortest_, groups.row_length(k));
      longest = max_of(longest, groups.row_length(k));
      total += groups.row_length(k);
    }
    while ((min_of<Offset>(longest, 4 * total / window.size()) - shortest_) >> width_log2_ >= count) ++width_log2_;
  }

  KOKKOS_INLINE_FUNCTION int of(const Index length) const {
    return max_of(0, count - 1 - ((length - shortest_) >> width_log2_));
  }

 private:
  Index shortest_ = INT32_MAX;
  int width_log2_ = 0;
};

/// Within a window. It is small, since a GPU thread holds one for each class.
struct Counts {
  std::uint16_t groups;
  std::uint16_t rows;

  KOKKOS_INLINE_FUNCTION void add(const Index more_groups, const Index more_rows) {
    *this = {static_cast<std::uint16_t>(groups + more_groups), static_cast<std::uint16_t>(rows + more_rows)};
  }
};

/// Fills those of a Layout's arrays that are not null.
struct NumberRows {
  GroupsView groups;
  const Window* windows;
  Index* row_at;
  Index* position_of;
  std::uint8_t* rank_in_group;
  Index* gpu_group_start;
  Index* cpu_group_start;
  Index gpu_groups;
  Index gpu_rows;

  KOKKOS_INLINE_FUNCTION void operator()(const std::size_t number) const {
    const Window window = windows[number];
    Index* group_start = window.on_cpu ? cpu_group_start : gpu_group_start;
    const Index first_group = window.groups.begin - (window.on_cpu ? gpu_groups : 0);
    const Index first_position = groups.rows_before(window.groups.begin);
    // Moves `next` past the k-th group.
    const auto place = [&](const Index k, Counts& next) {
      const Range rows = groups.rows(k);
      Index position = first_position + next.rows;
      for (Index row = rows.begin; row < rows.end; ++row, ++position) {
        if (row_at != nullptr) row_at[position] = row;
        if (row_at != nullptr) position_of[row] = position;
        if (rank_in_group != nullptr) rank_in_group[position] = static_cast<std::uint8_t>(row - rows.begin);
      }
      next.add(1, rows.size());
      if (group_start != nullptr) group_start[first_group + next.groups] = position - (window.on_cpu ? gpu_rows : 0);
    };
    if (group_start != nullptr && first_group == 0) group_start[0] = 0;
    Counts before{};
    if (!window.sorts) {
      for (Index k = window.groups.begin; k < window.groups.end; ++k) place(k, before);
      return;
    }
    // A stable counting sort, the longest first.
    const LengthClasses classes(groups, window.groups);
    Counts next[LengthClasses::count] = {};
    for (Index k = window.groups.begin; k < window.groups.end; ++k)
      next[classes.of(groups.row_length(k))].add(1, groups.rows(k).size());
    for (Counts& counts : next) {
      const Counts own = counts;
      counts = before;
      before.add(own.groups, own.rows);
    }
    for (Index k = window.groups.begin; k < window.groups.end; ++k) place(k, next[classes.of(groups.row_length(k))]);
  }
};

Offset count_block_entries(const Executor& on, const View<Index>& start) {
  return parallel_reduce<Offset>(
      on, "yoke::distribution::count_block_entries", start.size() - 1,
      KOKKOS_LAMBDA(const std::size_t k, Offset& count) {
        const Offset size = start(k + 1) - start(k);
        count += size * size;
      });
}

void number_rows(const Executor& on, const RowGroups& groups, const std::vector<Window>& listed, Layout& layout) {
  const GroupsView view = groups.on(on);
  const View<Window> windows = on.mirror("yoke::distribution::windows", listed);
  const bool moves_rows = choose_sorted(on, view, windows) || !groups.order.empty();
  const bool has_groups = !groups.start.empty();
  if (!moves_rows && !has_groups) return;

  const auto row_at = on.allocate<Index>("yoke::distribution::row_at", moves_rows ? layout.rows() : 0);
  const auto position_of = on.allocate<Index>("yoke::distribution::position_of", row_at.size());
  const auto rank = on.allocate<std::uint8_t>("yoke::distribution::rank_in_group", has_groups ? layout.rows() : 0);
  PerSide<View<Index>> start;
  for (const Processor side : both_sides) {
    if (!has_groups || layout[side].rows == 0) continue;
    start[side] = on.allocate<Index>("yoke::distribution::group_start", layout[side].groups() + std::size_t{1});
  }
  parallel_for_uneven(on, "yoke::distribution::number_rows", windows.size(),
                      NumberRows{view, windows.data(), row_at.data(), position_of.data(), rank.data(), start.gpu.data(),
                                 start.cpu.data(), layout.gpu.groups(), layout.gpu.rows});
  layout.row_at = {on, row_at};
  layout.position_of = {on, position_of};
  layout.rank_in_group = {on, rank};
  for (const Processor side : both_sides) {
    if (start[side].size() == 0) continue;
    layout.group_start[side] = {on, start[side]};
    layout[side].block_entries = count_block_entries(on, start[side]);
  }
}

void list_long_rows(const Executor& on, const Offset* row_start, const Index* row_at, SideLayout& side) {
  const Index longest = side.longest_in_tile;
  if (longest == INT32_MAX) return;
  constexpr const char* label = "yoke::distribution::list_long_rows";
  const auto found = on.allocate<LongRow>(label, (side.entries - side.tile_entry_start.back()) / longest);
  const auto count = on.mirror(label, std::vector<Index>{0});
  const Index origin = side.first_position;
  parallel_for(
      on, label, side.rows, KOKKOS_LAMBDA(const Index row) {
        const Index source = row_at != nullptr ? row_at[origin + row] : origin + row;
        const auto length = static_cast<Index>(row_start[source + 1] - row_start[source]);
        if (length > longest) found(Kokkos::atomic_fetch_add(&count(0), 1)) = {row, length};
      });
  const auto listed = on.to_host(found);
  side.long_rows.assign(listed.begin(), listed.begin() + on.read(count.data()));
  std::sort(side.long_rows.begin(), side.long_rows.end(), [](const auto& a, const auto& b) { return a.row < b.row; });
}

Range counted_from(const Index origin, const Range rows) { return {rows.begin - origin, rows.end - origin}; }

}  // namespace

Layout lay_out(const RowSplit& split, const Tiling& gpu, const Tiling& cpu) {
  const Executor on = split.cpu_rows() > 0 ? Executor::cpu() : split.groups.row_start.home();
  const GroupsView groups = split.groups.on(on);
  const Index middle = split.gpu_rows();
  Layout layout;
  layout.shared_pages = split.shared_pages;

  layout.gpu.block_entries = layout.gpu.rows = middle;
  layout.gpu.entries = split.gpu_entries();
  layout.gpu.sent = split.gpu_boundary.rows;
  layout.gpu.ghosts = split.cpu_boundary.rows;
  layout.gpu.interior_tiles = cut_tiles(on, groups, split.gpu_interior, gpu, layout.gpu);
  layout.gpu.boundary_tiles = cut_tiles(on, groups, split.gpu_boundary, gpu, layout.gpu);

  layout.cpu.first_position = middle;
  layout.cpu.block_entries = layout.cpu.rows = split.cpu_rows();
  layout.cpu.entries = split.cpu_entries();
  layout.cpu.sent = counted_from(middle, split.cpu_boundary.rows);
  layout.cpu.ghosts = counted_from(middle, split.gpu_boundary.rows);
  layout.cpu.boundary_tiles = cut_tiles(on, groups, split.cpu_boundary, cpu, layout.cpu);
  layout.cpu.interior_tiles = cut_tiles(on, groups, split.cpu_interior, cpu, layout.cpu);

  std::vector<Window> windows;
  add_windows(layout.gpu, 0, gpu.sorted_window, /*on_cpu=*/false, windows);
  add_windows(layout.cpu, layout.gpu.groups(), cpu.sorted_window, /*on_cpu=*/true, windows);
  number_rows(on, split.groups, windows, layout);
  for (const Processor side : both_sides) list_long_rows(on, groups.row_start, layout.row_at.on(on), layout[side]);
  return layout;
}

}  // namespace yoke
