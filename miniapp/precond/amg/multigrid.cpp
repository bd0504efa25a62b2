#include "precond/amg/multigrid.hpp"

#include <cmath>
#include <utility>

#include "precond/amg/level_matrix.hpp"

namespace yoke::amg {

Multigrid::Multigrid(Sides& sides, const NearNullSpace& given, const std::int64_t format_bytes, Executor builder,
                     std::optional<Executor> gpu, const std::int64_t idle_bytes)
    : sides_(sides),
      given_(given),
      format_bytes_(format_bytes),
      idle_bytes_(idle_bytes),
      builder_(std::move(builder)),
      runner_(std::move(gpu).value_or(builder_)),
      levels_(builder_, 0, sides.layout().position_of) {}

bool Multigrid::setup(const OrderedMatrix& a) {
  const int size = given_.coordinates.empty() ? block_size(count_grouped_rows(a.layout, runner_.processor()), a.a.rows)
                                              : static_cast<int>(a.a.rows / given_.coordinates.rows);
  nodes_.emplace(builder_, a.a, size);
  const Modes modes = near_null_space(builder_, a.a.rows, size, std::exchange(given_, {}));
  compute_values(a, &modes);
  builder_.pool()->trim();
  // Beyond this, the solver would take more than 2.5 times as much as CSR and five vectors.
  if (builder_.pool()->bytes() + format_bytes_ > 17 * a.a.entries() + Offset{84} * a.a.rows) {
    levels_.forget_half_products();
    builder_.pool()->trim();
  }
  return true;
}

bool Multigrid::update_values(const OrderedMatrix& a) {
  compute_values(a, nullptr);
  builder_.pool()->trim();
  return true;
}

void Multigrid::compute_values(const OrderedMatrix& ordered, const Modes* modes) {
  const ProfilingRegion region("yoke::precond::multigrid_setup");
  BlockMatrix a = nodes_->with_values(builder_, ordered.a);
  double scale = ordered.scale;
  // Otherwise the set-up is far from overflow without this copy.
  if (std::abs(std::ilogb(scale)) > 200) a = scaled_copy(builder_, a, std::exchange(scale, 1.0), Precision::full);
  std::optional<Executor> idle_gpu;
  if (idle_bytes_ > 0) idle_gpu = runner_.with_pool(std::make_shared<MemoryPool>(Processor::gpu, idle_bytes_, ""));
  levels_.compute(std::exchange(a, {}), scale, modes,
                  {ordered.a.rows, ordered.a.entries(), ordered.diagonal_span, ordered.may_be_singular}, idle_gpu);
}

void Multigrid::attach(Operator& a) {
  if (runner_.is_gpu() != builder_.is_gpu()) levels_.run_on_gpu(runner_, {0, levels_.size()});
  levels_.attach(&a);
}

void Multigrid::apply(const MultiVector& r, const MultiVector& z, Reduction* sums) {
  sides_.run(runner_.processor(), Sides::Work::vectors, [&] { levels_.apply(r, z, sums); });
}

std::int64_t Multigrid::bytes(const Processor side) const {
  const Executor& owner = side == runner_.processor() ? runner_ : builder_;
  return side == owner.processor() ? owner.pool()->bytes() : 0;
}

std::int64_t Multigrid::streamed_bytes() const { return runner_.pool()->streamed_bytes(); }

std::optional<HierarchyReport> Multigrid::hierarchy() const {
  const auto finest = static_cast<double>(sides_.layout()[runner_.processor()].entries);
  LevelReports levels;
  levels_.describe(levels);
  return HierarchyReport{1.0 + static_cast<double>(levels_.coarse_entries()) / finest,
                         bytes(Processor::gpu) + bytes(Processor::cpu) + streamed_bytes(), without_time_below(levels),
                         levels_.products_per_cycle()};
}

}  // namespace yoke::amg
