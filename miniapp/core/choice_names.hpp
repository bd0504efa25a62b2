#pragma once

// What users call the choices. The names stand in decks and records, so they never change.

#include <array>
#include <string>
#include <string_view>

#include "core/choices.hpp"

namespace yoke {

template <class Choice>
struct NamedChoice {
  Choice choice;
  std::string_view name;
};

/// Each overload lists the choices of its argument's type.
constexpr std::array<NamedChoice<Preset>, 2> named_choices(Preset /*type*/) {
  return {{{Preset::tuned, "tuned"}, {Preset::paper, "paper"}}};
}

constexpr std::array<NamedChoice<MemoryMode>, 5> named_choices(MemoryMode /*type*/) {
  return {{{MemoryMode::automatic, "auto"},
           {MemoryMode::explicit_copy, "explicit"},
           {MemoryMode::managed, "managed"},
           {MemoryMode::mapped, "mapped"},
           {MemoryMode::system, "system"}}};
}

constexpr std::array<NamedChoice<PreconditionerKind>, 5> named_choices(PreconditionerKind /*type*/) {
  return {{{PreconditionerKind::none, "none"},
           {PreconditionerKind::jacobi, "jacobi"},
           {PreconditionerKind::block_jacobi, "block-jacobi"},
           {PreconditionerKind::amg, "amg"},
           {PreconditionerKind::automatic, "auto"}}};
}

constexpr std::array<NamedChoice<ResidualNorm>, 2> named_choices(ResidualNorm /*type*/) {
  return {{{ResidualNorm::plain, "plain"}, {ResidualNorm::scaled, "scaled"}}};
}

constexpr std::array<NamedChoice<NullSpaceKind>, 3> named_choices(NullSpaceKind /*type*/) {
  return {{{NullSpaceKind::none, "none"}, {NullSpaceKind::constant, "constant"}, {NullSpaceKind::vectors, "vectors"}}};
}

constexpr std::array<NamedChoice<Balance>, 2> named_choices(Balance /*type*/) {
  return {{{Balance::rows, "rows"}, {Balance::work, "work"}}};
}

constexpr std::array<NamedChoice<Exchange>, 2> named_choices(Exchange /*type*/) {
  return {{{Exchange::whole, "whole"}, {Exchange::halo, "halo"}}};
}

constexpr std::array<NamedChoice<Format>, 5> named_choices(Format /*type*/) {
  return {{{Format::automatic, "auto"},
           {Format::csr, "csr"},
           {Format::sliced, "sliced"},
           {Format::triangle, "triangle"},
           {Format::coo, "coo"}}};
}

constexpr std::array<NamedChoice<Reorder>, 3> named_choices(Reorder /*type*/) {
  return {{{Reorder::automatic, "auto"}, {Reorder::none, "none"}, {Reorder::rcm, "rcm"}}};
}

constexpr std::array<NamedChoice<Kernels>, 2> named_choices(Kernels /*type*/) {
  return {{{Kernels::fused, "fused"}, {Kernels::kokkos_kernels, "kokkos-kernels"}}};
}

constexpr std::array<NamedChoice<Driver>, 4> named_choices(Driver /*type*/) {
  return {{{Driver::automatic, "auto"},
           {Driver::stepped, "stepped"},
           {Driver::queued, "queued"},
           {Driver::persistent, "persistent"}}};
}

constexpr std::array<NamedChoice<Status>, 7> named_choices(Status /*type*/) {
  return {{{Status::converged, "converged"},
           {Status::fixed_iterations, "fixed_iterations"},
           {Status::max_iterations, "max_iterations"},
           {Status::stagnated, "stagnated"},
           {Status::not_positive_definite, "not_positive_definite"},
           {Status::non_finite, "non_finite"},
           {Status::stopped, "stopped"}}};
}

/// The name of a value of any enum in core/choices.hpp.
template <class Choice>
std::string name_of(const Choice choice) {
  for (const auto& named : named_choices(choice)) {
    if (named.choice == choice) return std::string(named.name);
  }
  return "unknown";
}

}  // namespace yoke
