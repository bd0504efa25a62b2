#include "api/translation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "krylov/building_blocks.hpp"

namespace yoke {

Result Translation::solve(const std::vector<Column>& columns, const Monitor& monitor, const Processor holder) const {
  if (redistribution == nullptr) return solve_own_rows(columns, monitor, holder);
  Stopwatch watch;
  std::vector<Buffer<double>> b;
  std::vector<Buffer<double>> x;
  std::vector<Column> own;
  for (const Column& column : columns) {
    b.push_back(redistribution->to_owners(column.b));
    x.push_back(redistribution->to_owners(column.x));
    own.push_back({b.back().data(), x.back().data()});
  }
  const double moving_in = watch.lap();
  Result result = solve_own_rows(own, monitor, Processor::cpu);
  watch.lap();
  for (std::size_t k = 0; k < columns.size(); ++k) redistribution->to_caller(x[k], columns[k].x);
  result.seconds.setup += moving_in;
  result.seconds.solve += watch.lap();
  return result;
}

Result Translation::solve_own_rows(const std::vector<Column>& columns, const Monitor& monitor,
                                   const Processor holder) const {
  if (columns.size() == 1) return combine_columns({solve_column(columns[0], monitor, holder)});
  // Whatever refuses the whole call has to do so before any x changes.
  std::vector<Result> results(columns.size(), unsolved(Status::stopped, krylov.options));
  std::vector<std::size_t> sound;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (!CallerVectors(sides(), holder, columns[k].b, columns[k].x).are_finite()) {
      results[k] = unsolved(Status::non_finite, krylov.options, "b or the first guess holds a NaN or an infinity.");
      continue;
    }
    if (definite != nullptr) sides().ranks().together([&] { definite->check(sides().on(holder), columns[k].b); });
    sound.push_back(k);
  }
  Seconds shared;
  bool is_stopped = false;
  for (std::size_t first = 0; first < sound.size() && !is_stopped; first += PanelRow::columns) {
    std::vector<Column> group;
    for (std::size_t k = first; k < std::min(sound.size(), first + PanelRow::columns); ++k)
      group.push_back(columns[sound[k]]);
    const auto panel = make_panel(krylov, static_cast<int>(group.size()));
    std::vector<HeadStart> starts =
        panel ? start_together(group, *panel, monitor, holder, shared) : std::vector<HeadStart>(group.size());
    for (std::size_t k = 0; k < group.size(); ++k) {
      starts[k].is_stopped |= is_stopped;
      if (is_stopped && starts[k].panel == nullptr) continue;
      const Result& result = results[sound[first + k]] = solve_column(group[k], monitor, holder, starts[k]);
      is_stopped = starts[k].is_stopped || result.status == Status::stopped;
    }
  }
  Result all = combine_columns(std::move(results));
  for (const auto time : every_time) all.seconds.*time += shared.*time;
  return all;
}

std::vector<HeadStart> Translation::start_together(const std::vector<Column>& columns, PanelCg& panel,
                                                   const Monitor& monitor, const Processor holder,
                                                   Seconds& seconds) const {
  Stopwatch watch;
  std::vector<HeadStart> starts;
  for (const Column& column : columns) {
    const auto [vectors, callers_b] = lift(column, holder);
    starts.push_back(enter_panel(krylov, vectors, callers_b, panel));
  }
  seconds.setup += watch.lap();
  Progress progress;
  for (bool goes_on = true; goes_on;) {
    const std::int64_t done =
        panel.iterate(monitor.every > 0 ? monitor.every - progress.iterations % monitor.every : INT64_MAX);
    if (done == 0) break;
    progress.iterations += done;
    const bool is_due =
        monitor.every > 0 ? progress.iterations % monitor.every == 0 : watch.seconds() > progress.seconds + 0.05;
    if (!monitor.keep_going || !is_due) continue;
    progress = {progress.iterations, 0.0, watch.seconds()};
    for (const HeadStart& start : starts) {
      const double r_dot_r = start.panel != nullptr ? panel.lanes()[start.lane].cg.r_dot_r : 0.0;
      progress.relative_residual = std::fmax(progress.relative_residual, start.relative_unit * std::sqrt(r_dot_r));
    }
    goes_on = monitor.keep_going(progress);
    for (HeadStart& start : starts) start.is_stopped = !goes_on;
  }
  const double iterating = watch.lap();
  const auto of_side = sides().first() == Processor::gpu ? &Seconds::gpu : &Seconds::cpu;
  for (const auto time : {&Seconds::solve, &Seconds::iterate, of_side}) seconds.*time += iterating;
  return starts;
}

std::pair<CallerVectors, Norm> Translation::lift(const Column column, const Processor holder) const {
  const CallerVectors given(sides(), holder, column.b, column.x);
  if (definite == nullptr) return {given, {}};
  const Norm b_norm = given.norms().first;
  const DefiniteSystem::Vectors& own = definite->from_caller(sides().on(holder), column.b, column.x);
  return {{sides(), holder, own.b.data(), own.y.data()}, b_norm};
}

Result Translation::solve_column(const Column column, const Monitor& monitor, const Processor holder,
                                 const HeadStart& head_start) const {
  Stopwatch watch;
  const auto [vectors, callers_b] = lift(column, holder);
  const double lifting = watch.lap();
  Result result = yoke::solve(krylov, vectors, monitor, callers_b, head_start);
  if (definite == nullptr) return result;
  watch.lap();
  definite->to_caller(sides().on(holder), column.b, column.x);
  result.seconds.setup += lifting;
  result.seconds.solve += watch.lap();
  return result;
}

void Translation::apply(const LinearMap map, Preconditioner& m, const double* from, double* to,
                        const Processor holder) const {
  if (map == LinearMap::preconditioner && (krylov.facts.bad_diagonal || !krylov.has_definite_blocks))
    throw InputError("the matrix is not definite, so it has no preconditioner", "solve with it for a diagnosis");
  if (redistribution == nullptr) return apply_in_own_rows(map, m, from, to, holder);
  const Buffer<double> own_from = redistribution->to_owners(from);
  Buffer<double> own_to(own_from.size());
  apply_in_own_rows(map, m, own_from.data(), own_to.data(), Processor::cpu);
  redistribution->to_caller(own_to, to);
}

void Translation::apply_in_own_rows(const LinearMap map, Preconditioner& m, const double* from, double* to,
                                    const Processor holder) const {
  const bool is_matrix = map == LinearMap::matrix;
  const auto own = [&](const double* input, double* output) {
    const CallerVectors vectors(sides(), holder, input, output);
    if (is_matrix) return multiply(krylov, vectors);
    precondition(krylov, m, vectors);
  };
  if (definite == nullptr) return own(from, to);
  if (is_matrix) return definite->apply(sides().on(holder), from, to, own);
  definite->precondition(sides().on(holder), from, to, own);
}

CallersMap Translation::translate(CallersMap callers, const Index callers_rows) const {
  // The function may fail on some ranks only.
  callers.apply = [inner = std::move(callers.apply), ranks = sides().ranks()](double* r, double* z) {
    ranks.together([&] { inner(r, z); });
  };
  if (redistribution != nullptr) {
    callers.apply = [inner = std::move(callers.apply), moves = redistribution, callers_rows,
                     own_rows = sides().layout().rows()](double* r, double* z) {
      Buffer<double> callers_r(callers_rows);
      Buffer<double> callers_z(callers_rows);
      moves->to_caller(Buffer<double>(r, r + own_rows), callers_r.data());
      inner(callers_r.data(), callers_z.data());
      const Buffer<double> own_z = moves->to_owners(callers_z.data());
      std::copy(own_z.begin(), own_z.end(), z);
    };
  }
  if (definite != nullptr) {
    callers.apply = [inner = std::move(callers.apply), system = definite, on = sides().on(callers.holder)](
                        double* r, double* z) { system->precondition_own(on, r, z, inner); };
  }
  return callers;
}

}  // namespace yoke
