#include "api/record.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <type_traits>
#include <variant>

#include "api/option_table.hpp"

namespace yoke {
namespace {

using Json = nlohmann::ordered_json;

Json finite_or_null(const double number) { return std::isfinite(number) ? Json(number) : Json(); }

Json side_record(const SideReport& side) {
  Json record;
  record["rows"] = side.rows;
  record["nonzeros"] = side.nonzeros;
  record["sent"] = side.sent;
  record["format"] = side.rows > 0 ? Json(name_of(side.format)) : Json();
  record["bytes"] = side.bytes;
  record["bytes_per_iteration"] = side.bytes_per_iteration;
  record["streamed_bytes"] = side.streamed_bytes;
  return record;
}

Json level_record(const LevelReport& level) {
  return {{"rows", level.rows},
          {"ranks", level.ranks},
          {"bytes", level.bytes},
          {"seconds_per_cycle", level.seconds_per_cycle > 0.0 ? Json(level.seconds_per_cycle) : Json()}};
}

Json hierarchy_record(const HierarchyReport& amg) {
  Json by_level = Json::array();
  for (const auto& [gpu, cpu] : amg.by_level)
    by_level.push_back({{"gpu", level_record(gpu)}, {"cpu", level_record(cpu)}});
  return {{"levels", amg.levels()},
          {"operator_complexity", amg.operator_complexity},
          {"bytes", amg.bytes},
          {"by_level", by_level},
          {"products_per_cycle", amg.products_per_cycle}};
}

Json constraints_record(const ConstraintReport& found) {
  return {
      {"identity_rows", found.identity_rows}, {"penalty_rows", found.penalty_rows}, {"empty_rows", found.empty_rows}};
}

Json null_space_record(const NullSpaceReport& removed) {
  return {{"vectors", removed.vectors}, {"inconsistent_part", removed.inconsistent_part}};
}

Json columns_record(const std::vector<ColumnReport>& columns) {
  Json record = Json::array();
  for (const ColumnReport& column : columns) {
    record.push_back({{"status", name_of(column.status)},
                      {"iterations", column.iterations},
                      {"true_relative_residual", finite_or_null(column.true_relative_residual)}});
  }
  return record;
}

Json seconds_record(const Seconds& seconds) {
  Json record;
  record["setup"] = seconds.setup;
  record["preconditioner_setup"] = seconds.preconditioner_setup;
  record["solve"] = seconds.solve;
  record["iterate"] = seconds.iterate;
  record["verify"] = seconds.verify;
  record["cpu"] = seconds.cpu;
  record["gpu"] = seconds.gpu;
  record["gpu_product"] = seconds.gpu_product;
  record["wait"] = seconds.wait;
  record["copy_to_gpu"] = seconds.copy_to_gpu;
  record["copy_to_host"] = seconds.copy_to_host;
  record["mpi"] = seconds.mpi;
  record["initial_copy"] = seconds.initial_copy;
  record["final_copy"] = seconds.final_copy;
  return record;
}

Json value_record(const OptionValue& value) {
  return std::visit(
      [](const auto& held) {
        if constexpr (std::is_same_v<decltype(held), const std::monostate&>) {
          return Json();
        } else {
          return Json(held);
        }
      },
      value);
}

}  // namespace

Json options_record(const Options& options) {
  Json record;
  for (const OptionEntry& entry : option_table()) record[entry.key] = value_record(entry.value(options));
  // Scripts pass the options back as --key=value, which a flag refuses, and leave out those that are null.
  if (!options.mirror) record["mirror"] = nullptr;
  return record;
}

Json result_record(const Result& result) {
  const Json options = options_record(result.options);
  Json record;
  record["version"] = record_version;
  record["rows"] = result.rows;
  record["nonzeros"] = result.nonzeros;
  record["status"] = name_of(result.status);
  record["iterations"] = result.iterations;
  record["relative_residual"] = finite_or_null(result.relative_residual);
  record["true_relative_residual"] = finite_or_null(result.true_relative_residual);
  record["scaled_relative_residual"] = finite_or_null(result.scaled_relative_residual);
  record["condition_estimate"] = result.condition_estimate ? finite_or_null(*result.condition_estimate) : Json();
  record["diagnosis"] = result.diagnosis.empty() ? Json() : Json(result.diagnosis);
  record["warning"] = result.warning.empty() ? Json() : Json(result.warning);
  record["right_hand_sides"] = columns_record(result.right_hand_sides);
  record["negative_definite"] = result.constraints.is_negated && result.status != Status::not_positive_definite;
  record["constraints"] = constraints_record(result.constraints);
  record["null_space"] = result.null_space ? null_space_record(*result.null_space) : Json();
  record["seconds"] = seconds_record(result.seconds);
  record["gpu"] = side_record(result.gpu);
  record["cpu"] = side_record(result.cpu);
  record["amg"] = result.amg ? hierarchy_record(*result.amg) : Json();
  record["shared_pages"] = result.shared_pages;
  record["page_faults"] = result.page_faults;
  record["gpu_fraction"] = options.at("gpu_fraction");
  record["memory"] = options.at("memory");
  record["choice"] = result.choice.empty() ? Json() : Json(result.choice);
  record["device"] = result.device;
  record["ranks"] = result.ranks;
  record["imbalance"] = result.imbalance;
  record["border_entries"] = result.border_entries;
  record["options"] = options;
  if (result.options.history) {
    Json& history = record["residual_history"] = Json::array();
    for (const double residual : result.residual_history) history.push_back(finite_or_null(residual));
  }
  return record;
}

std::string json_line(const Json& record) { return record.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string json_line(const Result& result) { return json_line(result_record(result)); }

}  // namespace yoke
