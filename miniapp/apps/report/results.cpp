#include "apps/report/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>

#include "api/option_table.hpp"
#include "api/record.hpp"
#include "apps/report/job.hpp"
#include "apps/study/json_lines.hpp"
#include "apps/study/run_folder.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace yoke {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

bool is_real_gpu(const std::string& device) { return device == "cuda" || device == "hip" || device == "sycl"; }

std::string text_of(const Json& value) {
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : json_line(value);
}

Seconds seconds_from(const Json& record) {
  const auto read = [&](const char* key, const double otherwise) {
    const double seconds = record.value(key, otherwise);
    if (seconds < 0.0) throw InputError(fmt::format("seconds.{} is negative", key));
    return seconds;
  };
  Seconds seconds;
  seconds.solve = read("solve", record.at("solve").get<double>());
  seconds.iterate = read("iterate", seconds.solve);
  seconds.setup = read("setup", 0.0);
  seconds.cpu = read("cpu", 0.0);
  seconds.gpu = read("gpu", 0.0);
  seconds.wait = read("wait", 0.0);
  seconds.copy_to_gpu = read("copy_to_gpu", 0.0);
  seconds.copy_to_host = read("copy_to_host", 0.0);
  seconds.mpi = read("mpi", 0.0);
  seconds.final_copy = read("final_copy", 0.0);
  return seconds;
}

double amount(const Json& side, const char* key) {
  const double value = side.at(key).get<double>();
  if (value < 0.0) throw InputError(fmt::format("a side's {} is negative", key));
  return value;
}

SideLoad load_from(const Json& side) {
  const double rows = amount(side, "rows");
  return {std::max(0.0, amount(side, "bytes_per_iteration") - bytes_moved({0.0, rows})), rows};
}

std::optional<Work> work_from(const Json& record) {
  const Json& gpu = record.at("gpu");
  if (!gpu.contains("bytes_per_iteration")) return std::nullopt;
  const Json& cpu = record.at("cpu");
  const Json& options = record.at("options");
  const double entries = amount(gpu, "nonzeros") + amount(cpu, "nonzeros");
  if (entries == 0.0) return std::nullopt;
  const bool has_cycle = options.value("preconditioner", "") == "amg";
  const Json cycle = has_cycle ? record.value("amg", Json()) : Json();
  // Older records do not count a cycle's bytes, and none says how often the streamed ones are read.
  if (has_cycle && (!cycle.contains("products_per_cycle") || gpu.value("streamed_bytes", 0.0) > 0.0))
    return std::nullopt;
  Work work;
  work.load = {load_from(cpu),
               load_from(gpu),
               gpu.contains("streamed_bytes") ? amount(gpu, "streamed_bytes") : 0.0,
               amount(gpu, "sent") + amount(cpu, "sent"),
               options.at("exchange") == "halo",
               options.at("driver") == "stepped",
               options.at("driver") == "queued",
               options.value("format", "") == "csr",
               has_cycle ? cycle.at("levels").get<int>() : 0};
  if (has_cycle)
    work.products = 1.0 + amount(cycle, "products_per_cycle") + 4.0 * (amount(cycle, "operator_complexity") - 1.0);
  work.entries = entries;
  work.gpu_share = amount(gpu, "nonzeros") / entries;
  work.gpu_bytes = amount(gpu, "bytes") + work.load.streamed_bytes;
  work.memory = record.at("memory").get<std::string>();
  work.threads = options.at("threads").get<int>();
  if (work.threads < 1) throw InputError("options.threads is less than 1");
  work.may_stream = gpu.at("format") == "sliced";
  return work;
}

Pass pass_from(const Json& record) {
  require_version(record, record_version);
  Pass pass;
  pass.matrix = record.at("matrix").get<std::string>();
  pass.name = record.value("name", "");
  for (const std::string input : {"matrix", "rhs", "x0", "null_space"}) {
    const std::string checksum = record.value(input + "_checksum", "");
    if (!checksum.empty()) pass.checksums[input] = checksum;
  }
  if (record.contains("settings")) pass.settings = record.at("settings").get<Settings>();
  pass.preconditioner_used = record.value(Json::json_pointer("/options/preconditioner"), "");
  pass.solves = record.value("solves", 1);
  if (pass.solves < 1) throw InputError("solves is less than 1");
  pass.right_hand_sides = std::max<std::size_t>(1, record.value("right_hand_sides", Json::array()).size());
  pass.status = record.at("status").get<std::string>();
  if (record.value("warning", Json()).is_string()) pass.warning = record.at("warning").get<std::string>();
  if (record.value("diagnosis", Json()).is_string()) pass.diagnosis = record.at("diagnosis").get<std::string>();
  pass.cut_off = record.value("cut_off", false);
  pass.device = text_of(record.at("device"));
  pass.emulated = !is_real_gpu(pass.device);
  pass.iterations = record.at("iterations").get<std::int64_t>();
  pass.rows = record.at("rows").get<std::int64_t>();
  pass.nonzeros = record.value("nonzeros", std::int64_t{0});
  pass.gpu_rows = record.at("gpu").at("rows").get<std::int64_t>();
  pass.seconds = seconds_from(record.at("seconds"));
  pass.ranks = record.value("ranks", 1);
  if (pass.ranks < 1) throw InputError("ranks is less than 1");
  pass.imbalance = record.value("imbalance", 1.0);
  pass.shared_pages = record.value("shared_pages", std::int64_t{0});
  pass.page_faults = record.value("page_faults", std::int64_t{0});
  if (record.value("gpu_joules", Json()).is_number()) pass.gpu_joules = record.at("gpu_joules").get<double>();
  pass.work = work_from(record);
  for (const Json& residual : record.value("residual_history", Json::array())) {
    pass.residual_history.push_back(residual.is_number() ? residual.get<double>() : 0.0);
  }
  return pass;
}

/// Of a line that a script gathered from yoke solve: every option as the solver settled it, spelled as in a deck.
Settings options_of(const Json& record) {
  Json given = record.value("options", Json::object());
  for (const char* key : {"gpu_fraction", "memory"}) given[key] = record.at(key);
  for (const char* key : {"rhs", "x0"}) given[key] = record.value(key, Json());
  if (record.at("status") == "fixed_iterations") given["fixed_iterations"] = record.at("iterations");
  if (given.value("max_iterations", Json()) == 10 * record.at("rows").get<std::int64_t>())
    given.erase("max_iterations");
  given.erase("history");
  Settings options;
  for (const auto& [key, value] : given.items()) {
    if (value.is_boolean()) options[key] = value.get<bool>() ? "on" : "off";
    if (value.is_string() || value.is_number()) options[key] = text_of(value);
  }
  return options;
}

/// Gives gathered lines the settings that a deck would have had. Options that merely follow from the others, as a
/// format does from the split, are left out.
void infer_settings(const std::map<std::size_t, Settings>& options_by_pass, std::vector<Pass>& passes) {
  const auto is_main = [](const std::string& key, const std::string& value) {
    const OptionEntry* option = find_option(key);
    if (defines_problem(key)) return option == nullptr || value != option->text(Options());
    return key == "gpu_fraction" || key == "memory" || key == "preset" || key == "preconditioner";
  };
  std::map<std::pair<std::string, Settings>, const Settings*> firsts;
  std::set<std::string> varied;
  for (const auto& [index, options] : options_by_pass) {
    Pass& pass = passes[index];
    for (const auto& [key, value] : options) {
      if (is_main(key, value)) pass.settings[key] = value;
    }
    const Settings& first = *firsts.try_emplace({pass.matrix, pass.settings}, &options).first->second;
    add_differing_keys(first, options, varied);
  }
  for (const auto& [index, options] : options_by_pass) {
    for (const auto& option : options) {
      if (varied.count(option.first) > 0) passes[index].settings.insert(option);
    }
  }
}

void read_passes(Results& results) {
  Json run;
  std::map<std::size_t, Settings> gathered;
  bool lacks_vectors = false;
  const LinesRead read = read_json_lines(fs::path(results.folder) / results_file, [&](const Json& record) {
    results.passes.push_back(pass_from(record));
    if (!record.contains("settings")) {
      gathered[results.passes.size() - 1] = options_of(record);
      lacks_vectors |= !record.contains("rhs");
    }
    if (results.passes.size() == 1) run = record.value("run", Json());
    const Pass& first = results.passes.front();
    const Pass& last = results.passes.back();
    if (record.value("run", Json()) != run || last.emulated != first.emulated || last.ranks != first.ranks) {
      throw InputError("this line comes from another run", "keep each run in its folder, and name both folders");
    }
  });
  infer_settings(gathered, results.passes);
  if (lacks_vectors) {
    results.warnings.emplace_back(
        "An older record of yoke solve does not name b or the first guess. Those of one matrix are taken to be the "
        "same, and the commands below leave them out.");
  }
  if (read.torn) results.warnings.emplace_back("The last line of results.jsonl is torn, and is left out.");
  if (read.repeated > 0) {
    results.warnings.push_back("In results.jsonl " + counted(read.repeated, "line repeats", "lines repeat") +
                               " an earlier pass. Each pass counts once.");
  }
}

std::vector<std::pair<std::string, std::string>> facts_from(const Json& run) {
  const auto fact = [&](const std::string& pointer) {
    const Json value = run.value(Json::json_pointer(pointer), Json());
    return value.is_null() ? "unknown" : text_of(value);
  };
  const auto node = [&](const char* pointer) { return fact(std::string("/starts/0/node/") + pointer); };
  const bool emulated = !is_real_gpu(fact("/platform/device"));
  const std::string link = node("gpu/pcie_generation") == "unknown"
                               ? "unknown"
                               : fmt::format("PCIe {} x{}", node("gpu/pcie_generation"), node("gpu/pcie_lanes"));
  const std::string limit = fact("/deck/case_time_limit");
  return {
      {"Deck", fact("/deck_file")},
      {"Settings", spell(run.at("deck").at("solver").get<Settings>())},
      {"Passes", fmt::format("{} warm-up, {} measured", fact("/deck/passes/warmup"), fact("/deck/passes/measured"))},
      {"Time limit", limit == "none" ? limit : limit + " s a case"},
      {"Started", fact("/starts/0/time")},
      {"CPU", fact("/platform/cpu")},
      {"Ranks", text_of(run.value(Json::json_pointer("/platform/ranks"), Json(1)))},
      {"Threads", fmt::format("{} on {} cores, OMP_PROC_BIND={}", fact("/platform/threads"), node("cpu/allowed_cores"),
                              fact("/platform/binding"))},
      {"GPU", emulated ? "none: emulated by a host thread" : fact("/platform/gpu")},
      {"Link", emulated ? "none" : link},
      {"Driver", emulated ? "none" : node("gpu/driver")},
      {"Kokkos", fact("/platform/kokkos")},
      {"Build",
       fmt::format("yoke {}, {}, {}", fact("/platform/yoke"), fact("/platform/build"), node("build/compiler"))},
  };
}

void take_run(const Json& run, Results& results) {
  require_version(run, run_version);
  results.facts = facts_from(run);
  results.paths = run.value("paths", Settings());
  const Json gpu_bytes = run.value(Json::json_pointer("/starts/0/node/gpu/memory_bytes"), Json());
  if (gpu_bytes.is_number()) results.gpu_bytes = gpu_bytes.get<double>();
  for (const Json& skipped : run.at("skipped")) {
    results.skipped.push_back({skipped.at("matrix").get<std::string>(), skipped.at("settings").get<Settings>(),
                               skipped.at("reason").get<std::string>(), skipped.value("name", "")});
  }
  std::set<std::string> warnings;
  for (const Json& start : run.at("starts")) {
    for (const Json& warning : start.at("warnings")) warnings.insert("During the run: " + warning.get<std::string>());
  }
  results.warnings.insert(results.warnings.end(), warnings.begin(), warnings.end());

  const std::int64_t planned =
      (run.at("cases").get<std::int64_t>() - static_cast<std::int64_t>(results.skipped.size())) *
      run.at("deck").at("passes").at("measured").get<std::int64_t>();
  if (static_cast<std::int64_t>(results.passes.size()) < planned) {
    results.warnings.push_back(fmt::format("The run is unfinished: it has {} of {} passes. Its command resumes it.",
                                           results.passes.size(), planned));
  }
}

void read_run(Results& results) {
  const std::string path = fs::path(results.folder) / run_file;
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return;
  const Json run = read_json_file(path);
  try {
    take_run(run, results);
  } catch (const Json::exception& error) {
    throw InputError(path, 0, std::string("this is not the record of a run: ") + error.what());
  } catch (const InputError& error) {
    throw InputError(path, 0, error.cause(), error.remedy());
  }
}

}  // namespace

std::vector<std::string> folder_names(const std::vector<std::string>& folders) {
  std::vector<std::string> names;
  std::vector<fs::path> rest;
  for (const std::string& folder : folders) {
    const fs::path path = fs::canonical(folder);
    if (std::find(rest.begin(), rest.end(), path) != rest.end())
      throw InputError(folder, 0, "this folder is named twice");
    names.push_back(path.filename());
    rest.push_back(path);
  }
  while (std::set<std::string>(names.begin(), names.end()).size() < names.size()) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      rest[i] = rest[i].parent_path();
      names[i] = rest[i].filename() / names[i];
    }
  }
  return names;
}

std::vector<Results> read_results(const std::vector<std::string>& folders) {
  std::vector<Results> all;
  for (const std::string& folder : folders) {
    Results& results = all.emplace_back();
    results.folder = folder;
    read_passes(results);
    if (results.passes.empty()) {
      throw InputError(fs::path(folder) / results_file, 0, "there is no measured pass to report");
    }
    read_run(results);
  }
  const std::vector<std::string> names = folder_names(folders);
  for (std::size_t i = 0; i < all.size(); ++i) all[i].name = names[i];
  return all;
}

}  // namespace yoke
