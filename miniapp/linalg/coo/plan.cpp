#include "linalg/coo/plan.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backend/cpu_kernels.hpp"
#include "backend/runtime.hpp"
#include "core/errors.hpp"
#include "core/row_part.hpp"
#include "linalg/sliced/long_rows.hpp"

namespace yoke {
namespace {

constexpr int line_log2 = 4;  ///< entries of p in a GPU's cache line

int bits_for(const Index greatest) {
  int bits = 1;
  while (greatest >> bits > 0) ++bits;
  return bits;
}

/// An entry's column, its row in the strip and its place in that row, in one word, which sorts quickest.
class CooEntry {
 public:
  CooEntry() = default;
  CooEntry(const std::uint64_t column, const std::uint64_t row, const std::uint64_t place)
      : bits_(column << 32 | row << place_bits | place) {}

  Index column() const { return static_cast<Index>(bits_ >> 32); }
  std::uint32_t row() const { return static_cast<std::uint32_t>(bits_) >> place_bits; }
  std::uint32_t place() const { return bits_ & (CooPlan::longest_row - 1); }

 private:
  static constexpr int place_bits = 17;
  static_assert(CooPlan::longest_row == 1 << place_bits);

  std::uint64_t bits_;
};

/// A stable radix sort by cache line. The order within a line gains nothing.
void sort_by_line(Buffer<CooEntry>& entries, Buffer<CooEntry>& spare, const Index columns) {
  const int bits = bits_for(columns >> line_log2);
  const int digit_bits = divide_up(bits, divide_up(bits, 11));
  spare.resize(entries.size());
  for (int shift = line_log2; shift < line_log2 + bits; shift += digit_bits) {
    const auto digit = [=](const CooEntry entry) { return entry.column() >> shift & ((1 << digit_bits) - 1); };
    std::vector<Index> next(std::size_t{1} << digit_bits);
    for (const CooEntry entry : entries) ++next[digit(entry)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
    for (const CooEntry entry : entries) spare[next[digit(entry)]++] = entry;
    entries.swap(spare);
  }
}

/// Strips as one thread has cut them. Their entries count from its own first.
struct CutStrips {
  std::vector<Strip> strips;
  Buffer<std::uint32_t> key;
  Buffer<std::uint32_t> source;
  Buffer<Index> base;

  void resize(const std::size_t entries) {
    key.resize(entries);
    source.resize(entries);
    base.resize(entries / CooView::chunk);
  }
};

/// Cuts one tile after another, into few and large arrays, since fresh small pages would take longer than the sort.
class StripCutter {
 public:
  StripCutter(const SideRows& side, const Index columns, const StripRules& rules, std::uint16_t* slot_end)
      : side_(side), columns_(columns), rules_(rules), slot_end_(slot_end) {}

  CutStrips cut(const SideLayout& layout, const Range tiles) && {
    const Offset entries = layout.tile_entry_start[tiles.end] - layout.tile_entry_start[tiles.begin];
    done_.resize(entries + entries / 16);
    done_.resize(0);
    std::vector<Range> pending;
    for (int tile = tiles.end - 1; tile >= tiles.begin; --tile) pending.push_back(layout.rows_of_tile(tile));
    while (!pending.empty()) {
      const Range rows = pending.back();
      pending.pop_back();
      if (rows.empty() || try_strip(rows)) continue;
      const Index middle = rows.begin + rows.size() / 2;
      pending.insert(pending.end(), {{middle, rows.end}, {rows.begin, middle}});
    }
    return std::move(done_);
  }

 private:
  struct Row {
    std::uint32_t first_source;
    std::uint16_t round = 0;  ///< the latest that has any of its entries
    std::uint16_t entries_in_round = 0;
    std::uint16_t slots = 0;
    std::uint16_t first_slot = 0;
  };

  /// One row always fits.
  bool try_strip(const Range rows) {
    // Rows that leave no room for a second slot here and there are not worth sorting.
    if (rows.size() > rules_.most_slots * 7 / 8 || !list_entries(rows)) return false;
    sort_by_line(entries_, spare_, columns_);
    cut_chunks();
    take_turns([](std::size_t /*at*/, CooEntry /*entry*/, Row& row) {
      row.slots = std::max(row.slots, row.entries_in_round);
    });
    Index slots = 0;
    for (Index i = 0; i < rows.size(); ++i) {
      rows_[i] = {rows_[i].first_source, 0, 0, rows_[i].slots, static_cast<std::uint16_t>(slots)};
      slot_end_[rows.begin + i] = static_cast<std::uint16_t>(slots += rows_[i].slots);
    }
    if (slots <= rules_.most_slots) write_strip(rows, slots);
    return slots <= rules_.most_slots;
  }

  /// False if they are so many that sorting them would take much memory.
  bool list_entries(const Range rows) {
    Offset count = 0;
    for (Index i = rows.begin; i < rows.end; ++i) count += side_[i].length;
    if (count > Offset{8} * CooPlan::longest_row) return false;
    entries_.resize(count);
    rows_.resize(rows.size());
    CooEntry* next = entries_.data();
    for (Index i = 0; i < rows.size(); ++i) {
      const SideRows::Row row = side_[rows.begin + i];
      rows_[i] = {static_cast<std::uint32_t>(row.given_column - side_.a.column)};
      for (Index k = 0; k < row.length; ++k) *next++ = CooEntry(row.column(k), i, k);
    }
    return true;
  }

  Index base_of(const Index first) const { return entries_[first].column() >> line_log2 << line_log2; }

  /// A chunk ends early where a column is out of its base's reach.
  void cut_chunks() {
    const Index reach = 1 << (32 - bits_for(rules_.most_slots));
    const auto count = static_cast<Index>(entries_.size());
    chunks_.clear();
    for (Index first = 0; first < count; first = chunks_.back().end) {
      Index end = std::min(first + CooView::chunk, count);
      while (entries_[end - 1].column() - base_of(first) >= reach) --end;
      chunks_.push_back({first, end});
    }
  }

  /// Calls `visit(place in the strip, entry, its row)` in order, once the row has counted the entry in its round.
  template <class Visit>
  void take_turns(const Visit& visit) {
    const CooEntry* const entries = entries_.data();
    Row* const rows = rows_.data();
    for (std::size_t number = 0; number < chunks_.size(); ++number) {
      std::size_t at = number * CooView::chunk;
      const auto round = static_cast<std::uint16_t>(at / CooView::per_round / rules_.threads);
      for (auto [k, end] = chunks_[number]; k < end; ++k) {
        Row& row = rows[entries[k].row()];
        row.entries_in_round = static_cast<std::uint16_t>(row.entries_in_round * int{row.round == round} + 1);
        row.round = round;
        visit(at++, entries[k], row);
      }
    }
  }

  void write_strip(const Range rows, const Index slots) {
    const int slot_bits = bits_for(rules_.most_slots);
    const std::size_t first = done_.key.size();
    const auto entries = static_cast<Index>(chunks_.size()) * CooView::chunk;
    done_.resize(first + entries);
    done_.strips.push_back({static_cast<Offset>(first), entries, rows, {0, slots}});
    std::uint32_t* const key = done_.key.data() + first;
    std::uint32_t* const source = done_.source.data() + first;
    Index* const base = done_.base.data() + first / CooView::chunk;
    std::fill_n(key, entries, (1U << slot_bits) - 1);
    std::fill_n(source, entries, 0);
    std::transform(chunks_.begin(), chunks_.end(), base, [&](const Range chunk) { return base_of(chunk.begin); });
    take_turns([=](const std::size_t at, const CooEntry entry, const Row& row) {
      const auto column = static_cast<std::uint32_t>(entry.column() - base[at / CooView::chunk]);
      key[at] = column << slot_bits | (row.first_slot + row.entries_in_round - 1U);
      source[at] = row.first_source + entry.place();
    });
  }

  SideRows side_;
  Index columns_;
  StripRules rules_;
  std::uint16_t* slot_end_;
  CutStrips done_;
  Buffer<CooEntry> entries_;
  Buffer<CooEntry> spare_;
  std::vector<Row> rows_;
  std::vector<Range> chunks_;  ///< among `entries_`
};

void add_team_strips(const Strip& whole, const std::uint16_t* slot_end, std::vector<Strip>& strips) {
  for (Strip rest = whole; !rest.rows.empty();) {
    const auto* beyond = std::upper_bound(slot_end + rest.rows.begin, slot_end + rest.rows.end,
                                          rest.slots.begin + team_strip_rules.most_slots);
    Strip& part = strips.emplace_back(rest);
    rest.rows.begin = part.rows.end = static_cast<Index>(beyond - slot_end);
    rest.slots.begin = part.slots.end = beyond[-1];
  }
}

std::vector<Index> first_of_tiles(const std::vector<Strip>& strips, const SideLayout& layout) {
  std::vector<Index> first(layout.tile_start.size());
  std::transform(layout.tile_start.begin(), layout.tile_start.end(), first.begin(), [&](const Index row) {
    return first_where(0, static_cast<Index>(strips.size()),
                       [&](const Index k) { return strips[k].rows.begin >= row; });
  });
  return first;
}

}  // namespace

CooPlan plan_strips(const OrderedMatrix& a, const StripRules& rules) {
  if (a.a.entries() > CooPlan::most_entries)
    throw UnsupportedError("format coo takes a matrix of fewer than 2^32 entries", "leave format out");
  constexpr const char* label = "yoke::linalg::strips";
  const Executor host = Executor::cpu();
  const SideLayout& layout = a.layout.gpu;
  const SideRows side = a.pattern_on(host, Processor::gpu).without_long_rows(layout);
  const auto slot_end = host.allocate<std::uint16_t>(label, layout.rows);
  const int parts = std::min(cpu_threads(), layout.tiles());
  std::vector<CutStrips> cut(parts);
  for_each_task("yoke::linalg::cut_strips", parts, [&](const int part) {
    cut[part] = StripCutter(side, layout.window().end, rules, slot_end.data())
                    .cut(layout, RowPart{part, parts}.of(layout.tiles()));
  });

  CooPlan plan;
  std::vector<Offset> before{0};
  for (const CutStrips& part : cut) {
    for (Strip strip : part.strips) {
      strip.first_entry += before.back();
      plan.strips.push_back(strip);
      add_team_strips(strip, slot_end.data(), plan.team_strips);
    }
    before.push_back(before.back() + static_cast<Offset>(part.key.size()));
  }
  plan.first_strip = first_of_tiles(plan.strips, layout);
  plan.first_team_strip = first_of_tiles(plan.team_strips, layout);

  const auto key = host.allocate<std::uint32_t>(label, before.back());
  const auto source = host.allocate<std::uint32_t>(label, key.size());
  const auto base = host.allocate<Index>(label, key.size() / CooView::chunk);
  for_each_task("yoke::linalg::join_strips", parts, [&](const int part) {
    const CutStrips own = std::move(cut[part]);
    std::copy(own.key.begin(), own.key.end(), key.data() + before[part]);
    std::copy(own.source.begin(), own.source.end(), source.data() + before[part]);
    std::copy(own.base.begin(), own.base.end(), base.data() + before[part] / CooView::chunk);
  });
  plan.key = {host, key};
  plan.base = {host, base};
  plan.slot_end = {host, slot_end};
  plan.slot_bits = bits_for(rules.most_slots);
  plan.source = {host, source};

  const std::size_t tables =
      sizeof(Strip) * (plan.strips.size() + plan.team_strips.size()) + sizeof(Index) * plan.first_strip.size();
  const std::size_t sources = a.builder(Processor::gpu).is_gpu() ? bytes_of(source) : 0;
  plan.product_bytes =
      static_cast<Offset>(sizeof(double) * key.size() + bytes_of(key) + bytes_of(base) + bytes_of(slot_end)) +
      LongRows::entry_bytes(layout);
  plan.gpu_bytes = plan.product_bytes + static_cast<Offset>(tables + sources) + LongRows::table_bytes(layout);
  return plan;
}

}  // namespace yoke
