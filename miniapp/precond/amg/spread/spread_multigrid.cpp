#include "precond/amg/spread/spread_multigrid.hpp"

#include <algorithm>
#include <utility>

#include "linalg/vector_algebra.hpp"

namespace yoke::amg {
namespace {

/// Sizes add up over the ranks, and the slowest sets the time.
struct LevelOfRanks {
  PerSide<LevelReport> level;

  void operator+=(const LevelOfRanks& other) {
    for (const Processor side : both_sides) {
      level[side].rows += other.level[side].rows;
      level[side].ranks += other.level[side].ranks;
      level[side].bytes += other.level[side].bytes;
      level[side].bytes_per_cycle += other.level[side].bytes_per_cycle;
      level[side].seconds_per_cycle = std::max(level[side].seconds_per_cycle, other.level[side].seconds_per_cycle);
    }
  }
};

}  // namespace

SpreadMultigrid::SpreadMultigrid(Sides& sides, const Sharing& sharing, const NearNullSpace& given, Executor host,
                                 std::optional<GpuLevels> gpu)
    : sides_(sides),
      given_(given),
      host_(std::move(host)),
      gpu_levels_(std::move(gpu)),
      inverse_("yoke::precond::smoother_inverse", sharing),
      landing_("yoke::precond::landing", sharing),
      work_{{"yoke::precond::work", sharing, Ghosts::with}, {"yoke::precond::work", sharing, Ghosts::with}} {}

std::int64_t SpreadMultigrid::gpu_bytes(const SharingChoice& choice, const Layout& layout) {
  return 2 * (gpu_vector_bytes(choice, layout, Ghosts::without) + gpu_vector_bytes(choice, layout, Ghosts::with));
}

bool SpreadMultigrid::setup(const OrderedMatrix& a) {
  modes_ = nodes_.emplace(a.layout, *a.off_diagonal, given_).modes(host_, *a.off_diagonal, given_);
  given_ = {};
  return update_values(a);
}

bool SpreadMultigrid::update_values(const OrderedMatrix& a) {
  const ProfilingRegion region("yoke::precond::multigrid_setup");
  const Communicator& ranks = sides_.ranks();
  correction_.reset();
  patches_.reset();
  clock_ = {};
  rules_ = {ranks.total<Offset>(a.a.rows), ranks.total(a.a.entries() + a.off_diagonal->entries.entries()),
            a.diagonal_span, a.may_be_singular};
  std::optional<RankCoarsening> step;
  {
    const Subdomain fine = assemble_subdomain(host_, nodes_->list(a), ranks);
    subdomain_ = fine.nodes;
    const auto [inverse, rho, is_dominant] = scaled_inverse_diagonal(host_, fine.a, true);
    nodes_->send_to_sides(sides_, inverse.data(), inverse_);
    smoother_.emplace(sides_, rules_.smoothing_degree(0, fine.a.height, rules_.entries), inverse_);
    if (!is_dominant) patches_ = Patches::of(host_, fine.a, fine.nodes->own(), 1.0, nullptr);
    if (patches_) patches_->compute(fine.a, 1.0);
    rules_.has_flat_elements = ranks.any(patches_.has_value());
    if (rules_.has_flat_elements || !nodes_->lie_as_on_host()) {
      for (MultiVector* vector : {&host_in_, &host_out_}) {
        *vector = MultiVector("yoke::precond::on_host", host_, fine.a.rows());
        std::fill_n(vector->data(Processor::cpu), fine.a.rows(), 0.0);  // Idle unknowns stay so.
      }
    }
    step = coarsen(host_, fine, fine.a, inverse.data(), modes_, rules_, true);
  }
  if (step) correction_.emplace(host_, std::move(*step), rules_, 1, gpu_levels_);
  step.reset();
  host_.pool()->trim();
  bytes_of_ranks_ = ranks.total(host_.pool()->bytes() + bytes(Processor::gpu));
  return true;
}

void SpreadMultigrid::apply(const MultiVector& r, const MultiVector& z, Reduction* sums) {
  clock_.time([&] { cycle(r, z, sums); });
}

void SpreadMultigrid::cycle(const MultiVector& r, const MultiVector& z, Reduction* sums) {
  const auto time_on_gpu = [this](const auto& smooth) {
    sides_.has(Processor::gpu) ? clock_.time_on(sides_.on(Processor::gpu).queue(), smooth) : smooth();
  };
  Iterate iterate{&work_[0], &work_[1]};
  time_on_gpu([&] {
    smoother_->apply_from_zero(*a_, r, iterate);
    if (correction_) a_->residual(r, *iterate.x, landing_);
  });
  if (correction_) correct(*iterate.x);
  time_on_gpu([&] { smoother_->apply(*a_, r, iterate, rules_.has_flat_elements ? nullptr : sums, &z); });
  if (!rules_.has_flat_elements) return;
  add_from_host(r, z, [&] { apply_patches(); });
  if (sums != nullptr) add_dot(sides_, r, z, *sums);
}

void SpreadMultigrid::correct(const MultiVector& x) {
  if (!nodes_->lie_as_on_host())
    return add_from_host(landing_, x, [&] { correction_->apply(host_in_, {{&host_out_}}); });
  add_time(sides_.seconds().cpu, [&] { correction_->apply(landing_, {{&x, nullptr, 1.0, &x}}); });
}

void SpreadMultigrid::add_from_host(const MultiVector& from, const MultiVector& to, const std::function<void()>& work) {
  add_time(sides_.seconds().cpu, [&] {
    nodes_->bring_to_host(sides_, from, host_in_.data(Processor::cpu));
    work();
    nodes_->send_to_sides(sides_, host_out_.data(Processor::cpu), landing_);
  });
  combine_vectors(sides_, 1.0, to, 1.0, landing_, to);
}

void SpreadMultigrid::apply_patches() {
  const int size = nodes_->block_size();
  subdomain_->fetch(host_in_.data(Processor::cpu), size);
  std::fill_n(host_out_.data(Processor::cpu), Offset{subdomain_->all()} * size, 0.0);
  if (patches_) patches_->apply(host_in_, host_out_, nullptr);
  subdomain_->add_to_owners(host_out_.data(Processor::cpu), size);
}

// The plan has counted the GPU's vectors.
std::int64_t SpreadMultigrid::bytes(const Processor side) const {
  if (side == Processor::gpu) return gpu_levels_ ? gpu_levels_->on.pool()->bytes() : 0;
  return host_.pool()->bytes() + std::int64_t{4 * sizeof(double)} * sides_.layout().cpu.rows;
}

std::optional<HierarchyReport> SpreadMultigrid::hierarchy() const {
  const Layout& layout = sides_.layout();
  constexpr std::int64_t vectors = 4 * sizeof(double);
  LevelReports own{{{layout.gpu.rows, vectors * layout.gpu.rows, clock_.mean(Processor::gpu)},
                    {layout.cpu.rows,
                     vectors * layout.cpu.rows + host_in_.columns() * std::int64_t{2 * sizeof(double)} * layout.rows(),
                     clock_.mean(Processor::cpu)}}};
  const int products = 2 * smoother_->degree();
  for (const Processor side : both_sides) {
    const LevelLoad smoothing{static_cast<double>(layout[side].rows), 0.0, 0.0, products};
    own[0][side].bytes_per_cycle = static_cast<std::int64_t>(smoothing.bytes_per_cycle());
  }
  // The host gathers the residual and scatters the correction.
  own[0].cpu.bytes_per_cycle += host_in_.columns() * std::int64_t{8 * sizeof(double)} * layout.rows();
  if (patches_) own[0].cpu.bytes_per_cycle += patches_->bytes_per_cycle();
  if (correction_) correction_->describe(own);
  own.resize(sides_.ranks().gather(own.size()).front());
  for (PerSide<LevelReport>& level : own) level = sides_.ranks().total(LevelOfRanks{level}).level;
  const auto coarse = static_cast<double>(correction_ ? correction_->entries() : 0);
  return HierarchyReport{1.0 + coarse / static_cast<double>(rules_.entries), bytes_of_ranks_, without_time_below(own),
                         products};
}

}  // namespace yoke::amg
