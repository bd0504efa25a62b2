#include "krylov/drivers/persistent_kernel.hpp"

#include "backend/cuda/cooperative_launch.hpp"
#include "backend/runtime.hpp"
#include "krylov/cg.hpp"
#include "krylov/drivers/persistent_products.hpp"

namespace yoke::cuda {
namespace {

struct Arguments {
  PersistentWork work;
  std::uint64_t l2_policy;
  int iterations;
  std::uint32_t first_sequence;
};

struct BlockState {
  Tile tiles[2];
  BlockCache cache;
  GridScratch grid;
};

static_assert(sizeof(BlockState) <= block_state_bytes);

/// q = A p, with p.q. Where q is on the chip and x is not, the direction's update leaves its step alpha p in q, and
/// the product sends that on to x. The way to L2 is idle then, whereas the new p fills it in its own phase.
struct ProductUpdate {
  const double* p;
  double* q;
  double* x;  ///< null unless a step waits in q

  __device__ __forceinline__ double load(const Index i) const { return p[i]; }
  __device__ __forceinline__ double store(const Index i, const double own, const double product) const {
    // Nothing else adds to it. An atomic spares the trip back.
    if (x != nullptr) asm volatile("red.global.add.f64 [%0], %1;" ::"l"(x + i), "d"(q[i]));
    q[i] = product;
    return own * product;
  }
};

/// A block as the context of conjugate_gradients(). Every thread forms the same scalars from the same sums.
///
/// Jacobi has a kernel of its own, because it gives registers to its diagonal that the product could use otherwise.
template <class Tiles, bool is_jacobi>
class Block {
 public:
  static constexpr int threads = 32 * Tiles::warps;

  /// Brings the block's data on chip.
  __device__ __forceinline__ Block(const Arguments& arguments, BlockState& state)
      : arguments_(arguments),
        work_(arguments.work),
        cache_(state.cache),
        tiles_(state.tiles),
        grid_(work_.grid, state.grid),
        tile_count_(grid_.is_link() ? 0 : work_.tiles / work_.grid.blocks) {
    grid_.clear_scratch();
    if (threadIdx.x == 0) describe_tiles(state.cache);
    __syncthreads();
    if (tile_count_ > 0) hold_inverse();
    for (int k = 0; k < tile_count_; ++k) {
      Tiles::load(work_, tiles_[k], k == 0 ? &cache_ : nullptr);
      move_vectors(tiles_[k].vectors, work_.vectors, tiles_[k].rows);
      // Adding -0 changes no bit.
      if (defers_x()) for_rows(tiles_[k].rows, [&](const Index i) { tiles_[k].vectors.q[i] = -0.0; });
    }
    __syncthreads();
  }

  __device__ void store() const {
    for (int k = 0; k < tile_count_; ++k) {
      move_vectors(work_.vectors, tiles_[k].vectors, tiles_[k].rows);
      if (defers_x()) for_rows(tiles_[k].rows, [&](const Index i) { update_of(tiles_[k]).store(i, 0.0, 0.0); });
    }
    grid_.report_wait();
  }

  __device__ __forceinline__ double multiply() const {
    Gate gate = grid_.expect_p(done_);
    if (is_jacobi) gate.pass();  // It has no registers for loads that wait at the gate.
    double dot = 0.0;
#pragma unroll 1
    for (int k = 0; k < tile_count_; ++k) {
      if (tiles_[k].number >= work_.first_boundary_tile) grid_.wait_for_ghosts(sequence());
      dot += Tiles::multiply(work_, arguments_.l2_policy, tiles_[k], cache_, k == 0, gate, update_of(tiles_[k]));
    }
    gate.pass();
    if (grid_.is_link()) grid_.exchange_halo(work_.vectors.p, sequence());
    // Every block has a boundary tile if any has, so the ghosts have arrived.
    if (has_long_rows() && tile_count_ > 0)
      dot += multiply_pieces<Tiles::warps>(work_.long_rows, work_.vectors.p, work_.grid.blocks);
    dot = grid_.sum<Round::curvature, false>({dot, 0.0}, sequence()).dot;
    if (!has_long_rows()) return dot;
#pragma unroll 1
    for (int k = 0; k < tile_count_; ++k)
      complete_long_rows<Tiles::warps>(work_.long_rows, tiles_[k].long_rows, tiles_[k].vectors.q);
    __syncthreads();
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
      const Vectors& v = tiles_[k].vectors;
      const bool z_is_in_q = is_preconditioned() || copies_r();
      defers_x() ? update_direction_leaving_step(v, z_is_in_q, alpha, beta, share_of(tiles_[k].rows))
                 : yoke::update_direction(v, z_is_in_q, alpha, beta, share_of(tiles_[k].rows));
    }
    grid_.publish_p();
    ++done_;
  }

  __device__ Step* log() const { return blockIdx.x == 0 && threadIdx.x == threads - 1 ? work_.state->log : nullptr; }

 private:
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

  __device__ __forceinline__ static void update_direction_leaving_step(const Vectors v, const bool z_is_in_q,
                                                                       const double alpha, const double beta,
                                                                       const Share rows) {
    const double* z = z_is_in_q ? v.q : v.r;
    for_share(
        rows, [=](const Index i) { return make_double2(z[i], v.p[i]); },
        [=](const Index i, const double2 old) {
          v.q[i] = alpha * old.y;
          v.p[i] = old.x + beta * old.y;
          return Sums{};
        });
  }

  __device__ bool has_long_rows() const { return Tiles::may_have_long_rows && work_.long_rows.rows > 0; }
  __device__ bool is_preconditioned() const { return work_.inverse.kind != PreconditionerKind::none; }
  __device__ bool copies_r() const { return cache_.vectors == 1; }  ///< q is on the chip, and r is not
  __device__ bool defers_x() const { return cache_.vectors == 1 || cache_.vectors == 2; }
  __device__ std::uint32_t sequence() const { return arguments_.first_sequence + done_; }
  __device__ ProductUpdate update_of(const Tile& tile) const {
    return {work_.vectors.p, tile.vectors.q, defers_x() ? work_.vectors.x : nullptr};
  }

  /// Vectors off the chip move 1.4 times as fast when a warp's rows fill whole cache lines.
  __device__ Share share_of(const Range items) const {
    const Index first = (items.begin & (cache_.vectors < 3 ? ~31 : ~0)) + static_cast<Index>(threadIdx.x);
    return {first < items.begin ? first + threads : first, items.end, threads};
  }

  template <class Work>
  __device__ void for_rows(const Range rows, const Work& work) const {
    for (Index i = share_of(rows).first; i < rows.end; i += threads) work(i);
  }

  __device__ void describe_tiles(BlockCache& cache) const {
    if (tile_count_ > 0) cache = work_.block_caches[blockIdx.x];
    Index rows_before = 0;
    for (int k = 0; k < tile_count_; ++k) {
      Tile& tile = tiles_[k];
      const int number = tile.number = static_cast<int>(blockIdx.x) + k * work_.grid.blocks;
      tile.rows = {work_.tile_start[number], work_.tile_start[number + 1]};
      tile.items = {work_.tile_item_start[number], work_.tile_item_start[number + 1]};
      tile.long_rows = work_.long_rows.among(tile.rows);
      const auto place = [&](const int vector, double* off_chip) {
        auto* start = reinterpret_cast<double*>(chip(vector * cache.vector_bytes));
        return vector < cache.vectors ? start + (rows_before - tile.rows.begin) : off_chip;
      };
      const Vectors& v = work_.vectors;
      tile.vectors = {place(2, v.x), place(1, v.r), place(0, v.q), v.p};
      rows_before += tile.rows.size();
    }
  }

  /// q carries nothing from one launch to the next.
  __device__ void move_vectors(const Vectors& to, const Vectors& from, const Range rows) const {
    if (cache_.vectors > 1) copy_share(to.r, from.r, share_of(rows));
    if (cache_.vectors > 2) copy_share(to.x, from.x, share_of(rows));
  }

  const Arguments& arguments_;
  const PersistentWork& work_;
  const BlockCache& cache_;
  Tile* tiles_;
  Grid grid_;
  unsigned done_ = 0;  ///< iterations
  int tile_count_;
  int held_rows_ = 0;
  double held_inverse_[most_held_rows + 1] = {};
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

template <class Tiles, bool is_jacobi = false>
void launch(GpuQueue& queue, const Arguments& arguments) {
  using Context = Block<Tiles, is_jacobi>;
  const PersistentWork& work = arguments.work;
  launch_grid(queue, iterate_in_one_kernel<Context>, work.grid, Context::threads, work.caches.shared_bytes, arguments);
}

template <bool is_plain>
void launch_sliced(GpuQueue& queue, const Arguments& arguments) {
  if (!arguments.work.has_runs) return launch<SlicedTiles<is_plain, false>>(queue, arguments);
  arguments.work.inverse.kind == PreconditionerKind::jacobi
      ? launch<SlicedTiles<is_plain, true>, true>(queue, arguments)
      : launch<SlicedTiles<is_plain, true>>(queue, arguments);
}

}  // namespace
}  // namespace yoke::cuda

namespace yoke {

void launch_persistent(GpuQueue& queue, const PersistentWork& work, const int iterations,
                       const std::uint32_t first_sequence) {
  const ProfilingRegion region("yoke::krylov::persistent_kernel");
  const cuda::Arguments arguments{work, cuda::streaming_policy(work.caches.kept_in_l2), iterations, first_sequence};
  if (work.segments == nullptr) return cuda::launch<cuda::CooTiles>(queue, arguments);
  const bool is_plain = work.dictionary == nullptr && work.long_rows.rows == 0;
  is_plain ? cuda::launch_sliced<true>(queue, arguments) : cuda::launch_sliced<false>(queue, arguments);
}

}  // namespace yoke
