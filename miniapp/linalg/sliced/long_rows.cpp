#include "linalg/sliced/long_rows.hpp"

#include <utility>
#include <vector>

#include "backend/lanes.hpp"

namespace yoke {
namespace {

constexpr int piece_length = LongRowsView::piece_length;
using Piece = LongRowsView::Piece;

Offset count_pieces(const SideLayout& layout) {
  Offset count = 0;
  for (const LongRow& row : layout.long_rows) count += divide_up(row.length, piece_length);
  return count;
}

/// Writes the columns or the values of some entries. A row's last piece is padded with zeros on the diagonal.
template <class T>
void write_entries(const Executor& builder, const SideRows& rows, const Piece* pieces, const std::size_t first,
                   const std::size_t count, T* to) {
  constexpr bool is_column = std::is_same_v<T, Index>;
  parallel_for(
      builder, "yoke::linalg::write_long_rows", count, KOKKOS_LAMBDA(const std::size_t k) {
        const Piece piece = pieces[(first + k) / piece_length];
        const SideRows::Row row = rows[piece.row];
        const Offset place = piece.first + static_cast<Offset>((first + k) % piece_length);
        const auto entry = static_cast<Index>(min_of<Offset>(place, row.length - 1));
        to[k] = is_column ? static_cast<T>(place < row.length ? row.column(entry) : piece.row)
                          : static_cast<T>(place < row.length ? row.value(entry) : 0.0);
      });
}

/// A thread takes a long row.
struct CompleteLongRows {
  LongRowsView a;
  RowUpdate update;

  KOKKOS_INLINE_FUNCTION double operator()(const Team& team) const {
    const Lanes own = Lanes::of(team, gpu_lanes);
    const Share share = share_of(team, a.rows);
    double dot = 0.0;
    for (Index k = share.first; k < share.end; k += share.stride) {
      const double sum = own.sum(a.add_up(k, own.lane, own.count));
      if (own.lane == 0) dot += update.add(a.row[k], sum);
    }
    return own.sum(dot);
  }
};

}  // namespace

LongRows::LongRows(const Executor& on, const SideLayout& layout, const bool streamed)
    : on_(on), is_streamed_(streamed) {
  if (layout.long_rows.empty()) return;
  std::vector<Index> row;
  std::vector<Index> first_piece{0};
  std::vector<Piece> pieces;
  for (const LongRow& one : layout.long_rows) {
    for (Index k = 0; k < divide_up(one.length, piece_length); ++k) pieces.push_back({one.row, k * piece_length});
    row.push_back(one.row);
    first_piece.push_back(static_cast<Index>(pieces.size()));
  }
  constexpr const char* label = "yoke::linalg::long_rows";
  const std::size_t entries = pieces.size() * piece_length;
  row_ = on.mirror(label, row);
  first_piece_ = on.mirror(label, first_piece);
  pieces_ = {Executor::cpu(), Executor::cpu().mirror(label, pieces)};
  column_ =
      streamed ? Streamed<Index>::allocate(label, entries) : Streamed<Index>{on.allocate<Index>(label, entries), {}};
  value_ =
      streamed ? Streamed<double>::allocate(label, entries) : Streamed<double>{on.allocate<double>(label, entries), {}};
  sum_ = on.allocate<double>(label, pieces.size());
  view_ = {static_cast<Index>(row.size()),
           first_piece.back(),
           row_.data(),
           first_piece_.data(),
           pieces_.on(on),
           column_.view.data(),
           value_.view.data(),
           sum_.data()};
}

Offset LongRows::entry_bytes(const SideLayout& layout) {
  return count_pieces(layout) * piece_length * Offset{sizeof(Index) + sizeof(double)};
}

Offset LongRows::table_bytes(const SideLayout& layout) {
  const auto rows = static_cast<Offset>(layout.long_rows.size());
  if (rows == 0) return 0;
  return count_pieces(layout) * Offset{sizeof(Piece) + sizeof(double)} + (2 * rows + 1) * Offset{sizeof(Index)};
}

void LongRows::store_values(const SideRows& rows, const Executor& builder) {
  if (view_.rows == 0) return;
  const Executor holder = is_streamed_ ? Executor::cpu() : on_;
  const auto write = [&](const std::size_t first, const std::size_t count, auto* to) {
    write_entries(builder, rows, pieces_.on(builder), first, count, to);
  };
  if (!std::exchange(has_columns_, true))
    holder.write_from<Index>(builder, column_.view.data(), column_.view.size(), write);
  holder.write_from<double>(builder, value_.view.data(), value_.view.size(), write);
}

void LongRows::multiply(const double* x, const RowUpdate& update, PartialSums* sums) const {
  if (view_.rows == 0) return;
  const LongRowsView a = view_;
  for_each_row_on_gpu(
      on_, "yoke::linalg::multiply_long_rows", a.pieces, gpu_lanes, KOKKOS_LAMBDA(const Index k, const Lanes& lanes) {
        const double sum = lanes.sum(a.multiply(k, lanes.lane, lanes.count, x));
        if (lanes.lane == 0) a.sum[k] = sum;
      });
  const TeamShape shape{teams_for(a.rows, threads_per_team / gpu_lanes, 1), gpu_lanes};
  sum_over_teams<4>(on_.queue(), "yoke::linalg::complete_long_rows", shape, sums, CompleteLongRows{a, update});
}

}  // namespace yoke
