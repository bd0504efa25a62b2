#include "precond/amg/patches.hpp"

#include <cmath>

#include "backend/parallel.hpp"
#include "linalg/block/products.hpp"
#include "precond/amg/aggregation.hpp"

namespace yoke::amg {
namespace {

/// The Cholesky factor of A on a patch of nodes with `Size` unknowns. Its own node comes last.
template <int Size>
class PatchFactor {
 public:
  KOKKOS_INLINE_FUNCTION PatchFactor(const BlockView& a, const double scale, const Slots<Index>& nodes) {
    for (int slot = 0; slot < slots_per_node; ++slot) {
      for (int other = slot; other < slots_per_node; ++other) {
        const Index node = nodes.at[slot];
        const Index place = node >= 0 && nodes.at[other] >= 0 ? a.find(node, nodes.at[other]) : -1;
        for (int r = 0; r < Size; ++r) {
          for (int j = 0; j < (other == slot ? r + 1 : Size); ++j)
            at(first_of(slot) + r, first_of(other) + j) =
                place < 0 ? 0.0 : scale * a.value.doubles[a.row(node, r) + Offset{place} * Size + j];
        }
      }
    }
    for (int i = 0; i < rows; ++i) {
      const double diagonal = at(i, i);
      for (int j = 0; j <= i; ++j) {
        double rest = at(i, j);
        for (int k = 0; k < j; ++k) rest -= at(i, k) * at(j, k);
        if (j < i) at(i, j) = rest * at(j, j);
        if (j < i) continue;
        // An unknown that is missing, or that rounding has eaten, stays at 0.
        const bool is_sound = diagonal > 0.0 && rest > 1e-10 * diagonal;
        at(i, i) = is_sound ? 1.0 / std::sqrt(rest) : 0.0;
        if (is_sound && i >= first_of(0)) least_pivot_ = min_of(least_pivot_, rest / diagonal);
      }
    }
  }

  /// What moving the node costs when its patch follows, over what it costs alone.
  KOKKOS_INLINE_FUNCTION double least_pivot() const { return least_pivot_; }

  /// Writes the function of one of the node's unknowns, slot after slot.
  KOKKOS_INLINE_FUNCTION void write_function(const int unknown, float* to) const {
    double entry[rows];
    for (int i = rows - 1; i >= 0; --i) {
      double rest = i == first_of(0) + unknown ? 1.0 : 0.0;
      for (int k = i + 1; k < rows; ++k) rest -= lower_[k * (k + 1) / 2 + i] * entry[k];
      entry[i] = rest * lower_[i * (i + 1) / 2 + i];
    }
    // An update may bring values of any range. Any G is sound.
    for (int k = 0; k < rows; ++k)
      to[k] = static_cast<float>(min_of(max_of(entry[first_of(k / Size) + k % Size], -1e30), 1e30));
  }

 private:
  static constexpr int rows = slots_per_node * Size;

  KOKKOS_INLINE_FUNCTION static int first_of(const int slot) { return (slots_per_node - 1 - slot) * Size; }
  KOKKOS_INLINE_FUNCTION double& at(const int i, const int j) { return lower_[i * (i + 1) / 2 + j]; }

  double lower_[rows * (rows + 1) / 2];  ///< with its diagonal inverted
  double least_pivot_ = 1.0;
};

template <int Size>
struct ChoosePatch {
  BlockView a;
  double scale;
  const double* weight;
  Slots<Index>* patch;
  Index* is_chosen;

  KOKKOS_INLINE_FUNCTION void operator()(const Index node) const {
    constexpr double stiff = Size > 1 ? 0.3 : 0.1;
    constexpr double least_pivot = 0.4;
    Slots<Index> nodes{{node, -1, -1, -1}};
    Slots<double> stiffness{};
    bool pulls_apart = false;
    for (Index k = 0; k < a.length(node); ++k) {
      Index other = a.column[a.start[node] + k];
      double size = 0.0;
      for (int e = 0; e < Size * Size; ++e)
        size += std::fabs(a.value.doubles[a.row(node, e / Size) + Offset{k} * Size + e % Size]);
      size *= (other != node) * scale * weight[node] * weight[other];
      // Between single unknowns, the aggregates see to negative couplings however stiff they are.
      pulls_apart |= size > stiff && (Size > 1 || a.value.doubles[a.start[node] + k] > 0.0);
      YOKE_UNROLL
      for (int slot = 1; slot < slots_per_node; ++slot) {
        const bool is_stiffer = size > stiffness.at[slot];
        const Index passed_on = is_stiffer ? nodes.at[slot] : other;
        nodes.at[slot] = is_stiffer ? other : nodes.at[slot];
        other = passed_on;
        const double lesser = min_of(size, stiffness.at[slot]);
        stiffness.at[slot] = max_of(size, stiffness.at[slot]);
        size = lesser;
      }
    }
    patch[node] = nodes;
    is_chosen[node] = pulls_apart && PatchFactor<Size>(a, scale, nodes).least_pivot() < least_pivot ? 1 : 0;
  }
};

template <int Size>
struct ComputeFunctions {
  BlockView a;
  double scale;
  BlockView g;

  KOKKOS_INLINE_FUNCTION void operator()(const Index patch) const {
    const PatchFactor<Size> factor(a, scale, Slots<Index>::of(g.column, patch));
    for (int r = 0; r < Size; ++r) factor.write_function(r, g.value.singles + g.row(patch, r));
  }
};

/// Launches the kernel for A's size of blocks.
template <template <int> class Kernel, class... Members>
void launch_for_size(const Executor& on, const char* label, const Index count, const BlockMatrix& a,
                     const Members... members) {
  if (a.height == 1) parallel_for_uneven(on, label, count, Kernel<1>{a.view(), members...});
  if (a.height == 2) parallel_for_uneven(on, label, count, Kernel<2>{a.view(), members...});
  if (a.height == 3) parallel_for_uneven(on, label, count, Kernel<3>{a.view(), members...});
}

}  // namespace

std::optional<Patches> Patches::of(const Executor& on, const BlockMatrix& a, const Index centres, const double scale,
                                   const Index* order) {
  if (a.height > 3) return std::nullopt;
  const View<double> weight = node_weights(on, a, scale);
  const auto of_node = on.allocate<Slots<Index>>("yoke::precond::patch", centres);
  const auto number = on.allocate<Index>("yoke::precond::patch_number", centres + std::size_t{1});
  launch_for_size<ChoosePatch>(on, "yoke::precond::choose_patches", centres, a, scale, weight.data(), of_node.data(),
                               number.data());
  const Index count = prefix_sum(on, "yoke::precond::number_patches", number);
  if (count == 0) return std::nullopt;
  const auto column = on.allocate<Index>("yoke::precond::patch_column", Offset{count} * slots_per_node);
  parallel_for(
      on, "yoke::precond::list_patches", centres, KOKKOS_LAMBDA(const Index node) {
        if (number(node + 1) > number(node))
          reinterpret_cast<Slots<Index>*>(column.data())[number(node)] = of_node(node);
      });
  const BlockMatrix transpose{count, a.nodes, a.height, a.height, {}, column, {}, {}};
  constexpr const char* label = "yoke::precond::patch_functions";
  return Patches(on, transpose.with_values(on, label, Precision::single),
                 transposed_pattern(on, transpose).with_values(on, label, Precision::single), order);
}

Patches::Patches(const Executor& on, const BlockMatrix& transpose, const BlockMatrix& functions, const Index* order)
    : on_(on),
      gather_(on, transpose, nullptr, order),
      spread_(on, functions, order),
      amounts_("yoke::precond::patch_amounts", on, transpose.rows()) {}

Patches Patches::copied_to(const Executor& gpu, const Index* order) const {
  return {gpu, gather_.matrix().copied_to(gpu), spread_.matrix().copied_to(gpu), order};
}

void Patches::compute(const BlockMatrix& a, const double scale) const {
  const BlockMatrix& transpose = gather_.matrix();
  launch_for_size<ComputeFunctions>(on_, "yoke::precond::compute_patches", transpose.nodes, a, scale, transpose.view());
  transpose_values(on_, transpose, spread_.matrix());
}

void Patches::apply(const MultiVector& r, const MultiVector& z, const MultiVector& amounts, Reduction* sums) {
  // The cycle already takes the other modes to about 1, so a full step would widen the spectrum.
  constexpr double damping = 0.15;
  gather_.apply(r, amounts);
  spread_.apply(amounts, {{&z, sums != nullptr ? &r : nullptr, damping, &z}}, sums);
}

}  // namespace yoke::amg
