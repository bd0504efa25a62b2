#include <string>
#include <utility>

#include "apps/report/advice.hpp"
#include "apps/report/section_parts.hpp"
#include "apps/report/sections.hpp"
#include "apps/report/wording.hpp"

namespace yoke {
namespace {

Section convergence_section(const Machines& machines) {
  Section section{"Convergence", {}, {}, "convergence"};
  section.paragraphs.emplace_back(
      "The residual of one solve. Its time starts with the set-up, and takes every iteration to last as long.");
  for (const Analysis& machine : machines) {
    Table table{about(machine, machines, "Where each curve ends."),
                {"Matrix", "Case", "Iterations", "Relative residual"},
                2,
                {},
                true};
    for (const Ranking& ranking : machine.rankings()) {
      for (const Finalist& finalist : ranking.finalists) {
        const std::vector<ResidualPoint> curve = residual_curve(*finalist.measured);
        if (curve.empty()) continue;
        table.rows.push_back({{ranking.problem->label},
                              {method_text(*finalist.measured)},
                              {count_text(static_cast<double>(curve.back().iteration))},
                              {count_text(curve.back().residual)}});
      }
    }
    add_table(section, std::move(table));
  }
  return section;
}

Row roofline_row(const RooflinePoint& point) {
  const double rate = point.bytes_per_second.median;
  return {{point.problem->label},
          {method_text(*point.measured)},
          {point.is_gpu ? "GPU" : "CPU"},
          {count_text(1e-9 * rate)},
          {point.measured->passes > 1 ? spread_text(point.bytes_per_second) : "-"},
          {point.limit ? count_text(1e-9 * *point.limit) : "-"},
          {point.limit ? percent_text(rate / *point.limit) : "-"},
          {count_text(point.flops_per_byte)}};
}

Section roofline_section(const Machines& machines) {
  Section section{"Bandwidth against its limit", {}, {}, "roofline"};
  section.paragraphs.emplace_back(
      "Each side's bytes over the time that it was at work. The limit is a plain read of its memory, and is shown if "
      "yoke probe ran first, with as many threads. A side whose data stays in a cache can exceed it.");
  add_tables(section, machines, &Analysis::roofline, roofline_row,
             {"The best case of each variant on each kind of processors.",
              {"Matrix", "Case", "Side", "GB/s", "Spread", "Limit", "Of the limit", "Flops a byte"},
              3,
              {},
              true});
  return section;
}

Section timeline_section(const Machines& machines) {
  Section section{"One iteration of a split", {}, {}, "timeline"};
  section.paragraphs.emplace_back(
      "How long the two sides and the copies of p are at work in an iteration. The lengths are measured. The places "
      "are not: each side's three phases are drawn as one bar, which starts when the side can first work.");
  for (const Analysis& machine : machines) {
    Table table{about(machine, machines, "The best split of each variant, and the same with explicit copies."),
                {"Matrix", "Case", "Iteration", "GPU", "CPU", "Copy to the GPU", "Copy to the host"},
                2,
                {},
                true};
    for (const Ranking& ranking : machine.rankings()) {
      for (const Case* split : splits_to_draw(ranking)) {
        Row row{{ranking.problem->label}, {method_text(*split)}, {time_text(split->seconds_per_iteration)}};
        for (const TimelineBar& bar : timeline_of(*split)) row.push_back({time_text(bar.seconds.median)});
        table.rows.push_back(std::move(row));
      }
    }
    add_table(section, std::move(table));
  }
  return section;
}

}  // namespace

std::vector<Section> iteration_sections(const Machines& machines) {
  std::vector<Section> sections;
  for (const auto compose : {convergence_section, roofline_section, timeline_section}) {
    if (Section section = compose(machines); !section.tables.empty()) sections.push_back(std::move(section));
  }
  return sections;
}

}  // namespace yoke
