#include <fmt/format.h>

#include <string>
#include <vector>

#include "apps/predict/measured_node.hpp"
#include "apps/report/section_parts.hpp"
#include "apps/report/sections.hpp"
#include "apps/report/wording.hpp"

namespace yoke {

Section reference_section() {
  const MeasuredNode node = measured_h100();
  const NodeRates& rates = node.rates;
  Section section{"On a real GPU: results that come with yoke"};
  section.paragraphs.push_back(
      fmt::format("These are not from your run, and not of your matrices. Unless a table names another GPU, "
                  "they were measured on an {}. {}",
                  node.hardware, node.provenance));
  section.paragraphs.push_back(fmt::format(
      "On one such node, yoke probe measured {} GB/s from the GPU's memory, {} from the host's and {} over the link, "
      "{} for a launch and {} for a flag's round trip. yoke predict --machine h100 applies those rates to any matrix.",
      count_text(1e-9 * rates.gpu_bytes_per_second), count_text(1e-9 * rates.cpu_bytes_per_second),
      count_text(1e-9 * rates.link_bytes_per_second), time_text(rates.launch_seconds),
      time_text(rates.flag_round_trip_seconds)));
  for (const MeasuredTable& measured : node.tables) {
    Table& table = section.tables.emplace_back(Table{measured.caption, measured.header});
    for (const std::vector<std::string>& texts : measured.rows) {
      Row& row = table.rows.emplace_back();
      for (const std::string& text : texts) row.push_back({text});
    }
  }
  return section;
}

}  // namespace yoke
