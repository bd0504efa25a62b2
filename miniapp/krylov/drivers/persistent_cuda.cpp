#include "krylov/drivers/persistent_kernel.hpp"

#include <algorithm>

#include "backend/cuda/cooperative_launch.hpp"
#include "backend/cuda/grid.hpp"
#include "backend/runtime.hpp"
#include "krylov/cg.hpp"
#include "linalg/sliced/warp_product.hpp"

namespace yoke::cuda {
namespace {

constexpr int most_warps = std::max(persistent_segments_per_tile(true), persistent_segments_per_tile(false));
/// For all warps together this is an eighth of an H100's L2; twice as much starts to evict what is not yet read.
constexpr int lookahead = 2560;

/// How a block spends its shared memory and the L2 cache.
struct CachePlan {
  int vectors;  ///< how many of q, r and x live in shared memory
  int vector_bytes;
  int record_bytes;
  std::uint64_t l2_policy;
  Index start_mask;  ///< rounds down the row where a tile's first thread would start
};

struct Arguments {
  PersistentWork work;
  CachePlan caches;
  int iterations;
  std::uint32_t first_sequence;
};

/// A tile as its block sees it: `vectors` may point into shared memory.
struct Tile {
  Vectors vectors;
  Range rows;
  Range items;
  Range long_rows;
  WarpSegment segments[most_warps];
};

struct BlockState {
  Tile tiles[2];
  GridScratch grid;
};

extern __shared__ uint4 on_chip[];

/// A block as the context of conjugate_gradients(). Every thread forms the same scalars from the same sums.
///
/// Jacobi has a kernel of its own, because it gives registers to its diagonal that the product could use otherwise.
/// So has a matrix that is plain, without codes or long rows, whose iteration is then some percent quicker. Without
/// runs the product needs fewer registers, which leaves room for more warps.
template <bool is_jacobi, bool is_plain, bool has_runs>
class Block {
 public:
  static constexpr int warps = persistent_segments_per_tile(has_runs);
  static constexpr int threads = 32 * warps;

  /// Brings the block's data on chip.
  __device__ __forceinline__ Block(const Arguments& arguments, BlockState& state)
      : work_(arguments.work),
        caches_(arguments.caches),
        tiles_(state.tiles),
        grid_(work_.grid, state.grid),
        first_sequence_(arguments.first_sequence),
        tile_count_(grid_.is_link() ? 0 : work_.tiles / work_.grid.blocks) {
    grid_.clear_scratch();
    Index rows_before = 0;
    for (int k = 0; k < tile_count_; ++k) {
      const int number = tile_number(k);
      if (threadIdx.x == 0) describe_tile(tiles_[k], number, rows_before);
      if (threadIdx.x < warps) tiles_[k].segments[threadIdx.x] = work_.segments[number * warps + threadIdx.x];
      rows_before += work_.tile_start[number + 1] - work_.tile_start[number];
    }
    __syncthreads();
    if (tile_count_ > 0) load_segment();
    if (tile_count_ > 0) hold_inverse();
    for (int k = 0; k < tile_count_; ++k) move_vectors(tiles_[k].vectors, work_.vectors, tiles_[k].rows);
    __syncthreads();
  }

  __device__ void store() const {
    for (int k = 0; k < tile_count_; ++k) move_vectors(work_.vectors, tiles_[k].vectors, tiles_[k].rows);
    grid_.report_wait();
  }

  __device__ __forceinline__ double multiply() const {
    if (grid_.is_link()) grid_.exchange_halo(work_.vectors.p, sequence());
    double dot = multiply_tiles();
    if (has_long_rows() && tile_count_ > 0) dot += multiply_pieces();
    dot = grid_.sum<Round::curvature, false>({dot, 0.0}, sequence()).dot;
    if (has_long_rows()) complete_long_rows();
    return dot;
  }

  __device__ __forceinline__ Sums update_residual(const double alpha) const {
    Sums sums = update_held_rows(alpha);
#pragma unroll 1
    for (int k = 0; k < tile_count_; ++k) {
      Share items = share_of(tiles_[k].items);
      if (k == 0) items.first += held_rows_ * threads;
      sums += yoke::update_residual(tiles_[k].vectors, work_.inverse, alpha, items, copies_r());
    }
    return is_preconditioned() ? grid_.sum<Round::residual, true>(sums, sequence())
                               : grid_.sum<Round::residual, false>(sums, sequence());
  }

  __device__ __forceinline__ void update_direction(const double alpha, const double beta) {
#pragma unroll 1
    for (int k = 0; k < tile_count_; ++k) {
      yoke::update_direction(tiles_[k].vectors, is_preconditioned() || copies_r(), alpha, beta,
                             share_of(tiles_[k].rows));
    }
    grid_.publish_p(++done_);
  }

  __device__ Step* log() const { return blockIdx.x == 0 && threadIdx.x == threads - 1 ? work_.state->log : nullptr; }

 private:
  static constexpr Coding coding = is_plain ? Coding::none : has_runs ? Coding::either : Coding::codes;
  static constexpr int held_batch = 2;
  static constexpr int most_held_rows = is_jacobi ? 14 : 0;

  /// Jacobi's diagonal is all that the update would read from off the chip, so a thread holds the start of its share.
  __device__ __forceinline__ void hold_inverse() {
    const Share share = share_of(tiles_[0].rows);
#pragma unroll
    for (int k = 0; k < most_held_rows; k += held_batch) {
      if (share.first + (k + held_batch - 1) * threads >= share.end) break;
#pragma unroll
      for (int j = k; j < k + held_batch; ++j) held_inverse_[j] = work_.inverse.value[share.first + j * threads];
      held_rows_ += held_batch;
    }
  }

  __device__ __forceinline__ Sums update_held_rows(const double alpha) const {
    Sums sums;
    if (!is_jacobi || held_rows_ == 0) return sums;
    const Vectors v = tiles_[0].vectors;
    const Index first = share_of(tiles_[0].rows).first;
#pragma unroll
    for (int k = 0; k < most_held_rows; k += held_batch) {
      if (k >= held_rows_) break;
      JacobiRow rows[held_batch];
#pragma unroll
      for (int j = 0; j < held_batch; ++j) {
        const Index i = first + (k + j) * threads;
        rows[j] = {v.r[i] - alpha * v.q[i], held_inverse_[k + j]};
      }
#pragma unroll
      for (int j = 0; j < held_batch; ++j) sums += rows[j].store(v, first + (k + j) * threads);
    }
    return sums;
  }

  __device__ bool has_long_rows() const { return !is_plain && has_runs && work_.long_rows.rows > 0; }
  __device__ bool is_preconditioned() const { return work_.inverse.kind != PreconditionerKind::none; }
  __device__ bool copies_r() const { return caches_.vectors == 1; }  ///< q is on the chip, and r is not
  __device__ std::uint32_t sequence() const { return first_sequence_ + done_; }
  __device__ int tile_number(const int k) const { return static_cast<int>(blockIdx.x) + k * work_.grid.blocks; }
  __device__ static int warp() { return static_cast<int>(threadIdx.x / 32); }
  __device__ Share share_of(const Range items) const {
    const Index first = (items.begin & caches_.start_mask) + static_cast<Index>(threadIdx.x);
    return {first < items.begin ? first + threads : first, items.end, threads};
  }
  __device__ static std::byte* chip(const int at) { return reinterpret_cast<std::byte*>(on_chip) + at; }

  __device__ void describe_tile(Tile& tile, const int number, const Index rows_before) const {
    tile.rows = {work_.tile_start[number], work_.tile_start[number + 1]};
    tile.items = {work_.tile_item_start[number], work_.tile_item_start[number + 1]};
    tile.long_rows = work_.long_rows.among(tile.rows);
    const auto place = [&](const int vector, double* off_chip) {
      auto* start = reinterpret_cast<double*>(chip(vector * caches_.vector_bytes));
      return vector < caches_.vectors ? start + (rows_before - tile.rows.begin) : off_chip;
    };
    const Vectors& v = work_.vectors;
    tile.vectors = {place(2, v.x), place(1, v.r), place(0, v.q), v.p};
  }

  /// q carries nothing from one iteration to the next.
  __device__ void move_vectors(const Vectors& to, const Vectors& from, const Range rows) const {
    if (caches_.vectors > 1) copy_share(to.r, from.r, share_of(rows));
    if (caches_.vectors > 2) copy_share(to.x, from.x, share_of(rows));
  }

  /// The first segments go on chip whole, as far as there is room.
  __device__ void load_segment() {
    const WarpSegment* segments = tiles_[0].segments;
    Offset before = 0;
    for (int k = 0; k < warp(); ++k) before += segments[k].end - segments[k].begin;
    const Offset bytes = segments[warp()].end - segments[warp()].begin;
    if (before + bytes > caches_.record_bytes) return;
    chip_at_ = caches_.vectors * caches_.vector_bytes + static_cast<int>(before);
    const auto* from = reinterpret_cast<const uint4*>(segments[warp()].begin);
    for (unsigned k = threadIdx.x % 32; k < bytes / 16; k += 32) on_chip[chip_at_ / 16 + k] = from[k];
  }

  __device__ __forceinline__ double multiply_tiles() const {
    double dot = 0.0;
#pragma unroll 1
    for (int k = 0; k < tile_count_; ++k) {
      const WarpSegment segment = tiles_[k].segments[warp()];
      if (segment.begin == segment.end) continue;
      if (tile_number(k) >= work_.first_boundary_tile) grid_.wait_for_ghosts(sequence());
      double* q = tiles_[k].vectors.q;
      if (k == 0 && chip_at_ >= 0) {
        const WarpSegment copy{chip(chip_at_), chip(chip_at_) + (segment.end - segment.begin)};
        PlainReader reader;
        dot += multiply_segment<coding, has_runs>(copy, work_.p(), q, reader);
        continue;
      }
      const bool fetches = threadIdx.x % 32 == 0 && warp() < work_.resident_segments_per_tile;
      StreamReader reader{caches_.l2_policy, lookahead, segment.begin + lookahead, fetches ? segment.end : nullptr};
      dot += multiply_segment<coding, has_runs>(segment, work_.p(), q, reader);
      // The next iteration's first records load during the other phases, when memory would stand idle.
      reader.fetched = segment.begin;
      reader.approach(segment.begin);
    }
    return dot;
  }

  /// All warps take the long rows' pieces in turn. p.q needs no whole row, so its sum is all the barrier that they
  /// need.
  __device__ __forceinline__ double multiply_pieces() const {
    const LongRowsView& a = work_.long_rows;
    if (work_.first_boundary_tile < work_.tiles) grid_.wait_for_ghosts(sequence());
    const int lane = static_cast<int>(threadIdx.x % 32);
    double dot = 0.0;
#pragma unroll 1
    for (Index k = tile_number(warp()); k < a.pieces; k += warps * work_.grid.blocks) {
      const double own = work_.vectors.p[a.piece[k].row];
      const double part = a.multiply(k, lane, 32, work_.vectors.p);
      dot += own * part;
      const double sum = sum_over_lanes(part, 1);
      if (lane == 0) a.sum[k] = sum;
    }
    __threadfence();
    return dot;
  }

  __device__ __forceinline__ void complete_long_rows() const {
    const LongRowsView& a = work_.long_rows;
    const int lane = static_cast<int>(threadIdx.x % 32);
#pragma unroll 1
    for (int tile = 0; tile < tile_count_; ++tile) {
      const Range rows = tiles_[tile].long_rows;
      double* const q = tiles_[tile].vectors.q;
#pragma unroll 1
      for (Index first = rows.begin + warp(); first < rows.end; first += threads) {
        __threadfence();  // It empties L1 of the last iteration's sums.
        // One block may have hundreds of long rows. A lane adds up a few pieces by itself, and the warp the others.
        const Index k = first + warps * lane;
        const bool is_longer = k < rows.end && a.first_piece[k + 1] - a.first_piece[k] > 2 * LongRowsView::batch;
        if (k < rows.end && !is_longer) q[a.row[k]] = a.add_up(k, 0, 1);
        for (unsigned rest = __ballot_sync(all_lanes, is_longer); rest != 0; rest &= rest - 1) {
          const Index longer = first + warps * (__ffs(static_cast<int>(rest)) - 1);
          const double sum = sum_over_lanes(a.add_up(longer, lane, 32), 1);
          if (lane == 0) q[a.row[longer]] = sum;
        }
      }
    }
    __syncthreads();
  }

  const PersistentWork& work_;
  const CachePlan& caches_;
  Tile* tiles_;
  Grid grid_;
  const std::uint32_t& first_sequence_;
  unsigned done_ = 0;  ///< iterations
  int tile_count_;
  int held_rows_ = 0;
  double held_inverse_[most_held_rows + 1] = {};
  int chip_at_ = -1;  ///< where in shared memory this warp's segment of the first tile lies, if it does
};

template <class Context>
__global__ void __launch_bounds__(Context::threads, 1)
    iterate_in_one_kernel(const __grid_constant__ Arguments arguments) {
  __shared__ alignas(BlockState) std::byte storage[sizeof(BlockState)];
  Recurrence cg = arguments.work.state->cg;
  Context block(arguments, *reinterpret_cast<BlockState*>(storage));
  conjugate_gradients(block, cg, arguments.iterations);
  block.store();
  if (blockIdx.x == 0 && threadIdx.x == 0) arguments.work.state->cg = cg;
}

using Kernel = void (*)(Arguments);

template <bool is_plain>
Kernel kernel_for(const PersistentWork& work) {
  if (!work.has_runs) return iterate_in_one_kernel<Block<false, is_plain, false>>;
  return work.inverse.kind == PreconditionerKind::jacobi ? iterate_in_one_kernel<Block<true, is_plain, true>>
                                                         : iterate_in_one_kernel<Block<false, is_plain, true>>;
}

CachePlan plan_caches(const PersistentWork& work) {
  // What shared memory leaves is L1, which holds p and the loads in flight. Long rows read each entry of p many times,
  // and scattered ones read all over it. A seventh is one step in the sizes that an H100's L1 can have.
  const auto sevenths = [](const int count) {
    return Offset{gpu().shared_bytes_per_block} * count / 7 - static_cast<Offset>(sizeof(BlockState));
  };
  const Offset room = sevenths(work.is_scattered ? 3 : work.mean_row_length > 64 ? 5 : 6);
  const Offset room_for_vectors = work.mean_row_length > 8 || work.is_scattered ? room : sevenths(7);
  const Offset vector_bytes = (Offset{work.most_rows_in_a_block} * 8 + 15) / 16 * 16;
  CachePlan plan{};
  plan.vectors = static_cast<int>(std::clamp<Offset>(room_for_vectors / vector_bytes, 0, 3));
  plan.vector_bytes = plan.vectors > 0 ? static_cast<int>(vector_bytes) : 0;
  // Vectors off the chip move 1.4 times as fast when a warp's rows fill whole cache lines.
  plan.start_mask = plan.vectors < 3 ? ~31 : ~0;
  const Offset left = room - Offset{plan.vectors} * plan.vector_bytes;
  // Any p needs it more than a small part of A does.
  const bool holds_records = 16 * left >= work.most_bytes_in_a_tile;
  plan.record_bytes = holds_records ? static_cast<int>(std::min(left, work.most_bytes_in_a_tile)) : 0;

  // Records leave L2 first, which keeps p there. Keeping some of them too pays only if that is a good part of them.
  constexpr double kept_bytes = 20e6;
  const double kept =
      kept_bytes / static_cast<double>(1 + work.grid.blocks * (work.most_bytes_in_a_tile - plan.record_bytes));
  plan.l2_policy = streaming_policy(kept > 0.25 ? static_cast<float>(std::min(kept, 1.0)) : 0.0F);
  return plan;
}

}  // namespace
}  // namespace yoke::cuda

namespace yoke {

void launch_persistent(GpuQueue& queue, const PersistentWork& work, const int iterations,
                       const std::uint32_t first_sequence) {
  const cuda::Arguments arguments{work, cuda::plan_caches(work), iterations, first_sequence};
  const int shared_bytes = arguments.caches.vectors * arguments.caches.vector_bytes + arguments.caches.record_bytes;
  const bool is_plain = work.dictionary == nullptr && work.long_rows.rows == 0;
  const cuda::Kernel kernel = is_plain ? cuda::kernel_for<true>(work) : cuda::kernel_for<false>(work);
  const ProfilingRegion region("yoke::krylov::persistent_kernel");
  cuda::launch_grid(queue, kernel, work.grid, 32 * persistent_segments_per_tile(work.has_runs), shared_bytes,
                    arguments);
}

}  // namespace yoke
