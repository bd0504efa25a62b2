#pragma once

// The products of the persistent CUDA kernel: a block's tiles in either format, and the long rows.

#include "backend/cuda/grid.hpp"
#include "krylov/drivers/persistent_kernel.hpp"
#include "linalg/sliced/warp_product.hpp"

namespace yoke::cuda {

/// A tile as its block sees it: `vectors` may point into shared memory.
struct Tile {
  Vectors vectors;
  Range rows;
  Range items;
  Range long_rows;
  int number;
  WarpSegment segments[most_persistent_warps];
};

extern __shared__ uint4 on_chip[];

__device__ __forceinline__ std::byte* chip(const int at) { return reinterpret_cast<std::byte*>(on_chip) + at; }
__device__ __forceinline__ int own_warp() { return static_cast<int>(threadIdx.x / 32); }
__device__ __forceinline__ int own_lane() { return static_cast<int>(threadIdx.x % 32); }

/// A reader whose warp waits for the new p only when it first needs an entry. Its records load meanwhile.
template <class Reader>
struct GatedReader : Reader {
  Gate& gate;

  __device__ __forceinline__ void await_operand() { gate.pass(); }
};

/// A matrix that is plain, without codes or long rows, has a kernel of its own, whose iteration is some percent
/// quicker. Without runs the product needs fewer registers, which leaves room for more warps.
template <bool is_plain, bool has_runs>
struct SlicedTiles {
  static constexpr int warps = persistent_warps(has_runs);
  static constexpr bool may_have_long_rows = !is_plain && has_runs;

  /// What `front` has of the records goes on chip. Only a block's first tile has one.
  __device__ static void load(const PersistentWork& work, Tile& tile, const BlockCache* front) {
    const WarpSegment whole = work.segments[tile.number * warps + own_warp()];
    const int at = front != nullptr ? front->matrix_at[own_warp()] : 0;
    const int bytes = front != nullptr ? front->matrix_at[own_warp() + 1] - at : 0;
    for (int k = own_lane(); k < bytes / 16; k += 32)
      on_chip[at / 16 + k] = reinterpret_cast<const uint4*>(whole.begin)[k];
    if (own_lane() == 0) tile.segments[own_warp()] = {whole.begin + bytes, whole.end};
  }

  template <class Update>
  __device__ __forceinline__ static double multiply(const PersistentWork& work, const std::uint64_t& l2_policy,
                                                    const Tile& tile, const BlockCache& cache, const bool is_first,
                                                    Gate& gate, const Update& update) {
    double dot = 0.0;
    // Half of each scheduler's warps start on the chip and half end there, so that memory is never idle.
#pragma unroll 1
    for (int turn = 0; turn < 2; ++turn) {
      if (turn == own_warp() / 4 % 2) {
        const WarpSegment front{chip(cache.matrix_at[own_warp()]), chip(cache.matrix_at[own_warp() + 1])};
        GatedReader<PlainReader> reader{{}, gate};
        if (is_first && front.begin != front.end)
          dot += multiply_segment<coding, has_runs>(front, work.p(), update, reader);
        continue;
      }
      const WarpSegment rest = tile.segments[own_warp()];
      if (rest.begin == rest.end) continue;
      const bool fetches = own_lane() == 0 && own_warp() < work.resident_segments_per_tile;
      GatedReader<StreamReader> reader{{l2_policy, lookahead, rest.begin + lookahead, fetches ? rest.end : nullptr},
                                       gate};
      dot += multiply_segment<coding, has_runs>(rest, work.p(), update, reader);
      // The next iteration's first records load during the other phases, when memory would stand idle.
      reader.fetched = rest.begin;
      reader.approach(rest.begin);
    }
    return dot;
  }

 private:
  static constexpr Coding coding = is_plain ? Coding::none : has_runs ? Coding::either : Coding::codes;
  /// For all warps together this is an eighth of an H100's L2; more starts to evict what is not yet read.
  static constexpr int lookahead = 40960 / warps / 128 * 128;
};

struct CooTiles {
  static constexpr int warps = persistent_warps(true);
  static constexpr bool may_have_long_rows = true;

  __device__ static void load(const PersistentWork& /*work*/, Tile& /*tile*/, const BlockCache* /*front*/) {}

  template <class Update>
  __device__ __forceinline__ static double multiply(const PersistentWork& work, const std::uint64_t& /*l2_policy*/,
                                                    const Tile& tile, const BlockCache& cache, bool /*is_first*/,
                                                    Gate& gate, const Update& update) {
    const CooView& a = work.coo;
    auto* const slots = reinterpret_cast<double*>(chip(cache.matrix_at[0]));
    const auto team = strip_team(static_cast<int>(threadIdx.x), 32 * warps, slots, [] { __syncthreads(); });
    const Range strips{a.first_strip[tile.number], a.first_strip[tile.number + 1]};
    gate.pass();
    double dot = 0.0;
#pragma unroll 1
    for (Index k = strips.begin; k < strips.end; ++k) dot += a.multiply(a.strip[k], team, work.vectors.p, update);
    return dot;
  }
};

/// All warps of the grid take the long rows' pieces in turn. p.q needs no whole row, so its sum is all the barrier that
/// they need.
template <int warps>
__device__ __forceinline__ double multiply_pieces(const LongRowsView& a, const double* p, const int blocks) {
  double dot = 0.0;
#pragma unroll 1
  for (Index k = static_cast<Index>(blockIdx.x) + own_warp() * blocks; k < a.pieces; k += warps * blocks) {
    const double own = p[a.piece[k].row];
    const double part = a.multiply(k, own_lane(), 32, p);
    dot += own * part;
    const double sum = sum_over_lanes(part, 1);
    if (own_lane() == 0) a.sum[k] = sum;
  }
  __threadfence();
  return dot;
}

/// One block may have hundreds of long rows. A lane adds up a few pieces by itself, and the warp the others.
template <int warps>
__device__ __forceinline__ void complete_long_rows(const LongRowsView& a, const Range rows, double* q) {
#pragma unroll 1
  for (Index first = rows.begin + own_warp(); first < rows.end; first += 32 * warps) {
    __threadfence();  // It empties L1 of the last iteration's sums.
    const Index k = first + warps * own_lane();
    const bool is_longer = k < rows.end && a.first_piece[k + 1] - a.first_piece[k] > 2 * LongRowsView::batch;
    if (k < rows.end && !is_longer) q[a.row[k]] = a.add_up(k, 0, 1);
    for (unsigned rest = __ballot_sync(all_lanes, is_longer); rest != 0; rest &= rest - 1) {
      const Index longer = first + warps * (__ffs(static_cast<int>(rest)) - 1);
      const double sum = sum_over_lanes(a.add_up(longer, own_lane(), 32), 1);
      if (own_lane() == 0) q[a.row[longer]] = sum;
    }
  }
}

}  // namespace yoke::cuda
