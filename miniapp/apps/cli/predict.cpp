#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/record.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/files.hpp"
#include "apps/cli/report_options.hpp"
#include "apps/cli/solver_options.hpp"
#include "apps/predict/machines.hpp"
#include "apps/predict/matrix_estimate.hpp"
#include "apps/report/document.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "distribution/ranks/mirror.hpp"

namespace yoke::cli {
namespace {

constexpr int prediction_version = 1;

// doc/auto.md and doc/predict.md have the measurements behind these.
constexpr double median_error_where_fitted = 0.11;
constexpr double median_error_elsewhere = 0.15;
constexpr double worst_error = 1.2;

using Json = nlohmann::ordered_json;

double gpu_fraction(const SplitChoice& choice) { return std::floor(1e4 * choice.gpu_share + 1e-6) / 1e4; }

struct Forecast {
  MachineModel machine;
  std::vector<std::string> overridden;
  SplitProblem problem;
  SplitChoice choice;
  std::optional<Network> network;  ///< if scaling is asked for

  std::vector<ChoiceOnNodes> scaling(const ScalingKind kind) const {
    return predict_scaling(kind, problem, machine.rates, network.value());
  }
  bool is_split() const { return choice.gpu_share > 0.0 && choice.gpu_share < 1.0; }
  const char* memory() const { return is_split() ? "mapped" : "explicit"; }
  double need() const { return problem.gpu_matrix_bytes + problem.gpu_vector_bytes; }
  double cpu_alone() const { return predict_split(problem, 0.0, machine.rates).total(); }
  std::optional<double> gpu_alone() const {
    return need() <= problem.gpu_room ? std::optional(predict_split(problem, 1.0, machine.rates).total())
                                      : std::nullopt;
  }
};

void apply_overrides(const Arguments& arguments, Forecast& forecast) {
  NodeRates& rates = forecast.machine.rates;
  for (const auto& [flag, rate] : {std::pair{"--gpu-bandwidth", &rates.gpu_bytes_per_second},
                                   {"--cpu-bandwidth", &rates.cpu_bytes_per_second},
                                   {"--link-bandwidth", &rates.link_bytes_per_second}}) {
    *rate = quantity(arguments, flag, 1e9, "GB/s").value_or(*rate);
  }
  if (const auto round_trip = quantity(arguments, "--link-latency", 1e-6, "the microseconds of a round trip")) {
    rates = with_round_trip(rates, *round_trip);
  }
  if (const auto bytes = solver_options(arguments).gpu_memory) forecast.machine.gpu_bytes = static_cast<double>(*bytes);
  for (const char* flag :
       {"--gpu-bandwidth", "--cpu-bandwidth", "--link-bandwidth", "--link-latency", "--gpu-memory"}) {
    if (arguments.has(flag)) forecast.overridden.emplace_back(flag);
  }
}

Json terms_json(const Prediction& time) {
  return {{"cpu", time.cpu}, {"gpu", time.gpu}, {"mem", time.memory}, {"sync", time.sync}, {"network", time.network}};
}

Json scaling_json(const std::vector<ChoiceOnNodes>& points) {
  Json list = Json::array();
  for (const auto& [nodes, choice] : points) {
    list.push_back({{"nodes", nodes},
                    {"gpu_fraction", gpu_fraction(choice)},
                    {"seconds_per_iteration", choice.prediction.total()},
                    {"terms", terms_json(choice.prediction)}});
  }
  return list;
}

std::string scaling_text(const char* title, const std::vector<ChoiceOnNodes>& points) {
  std::vector<std::vector<std::string>> rows{
      {"nodes", "gpu_fraction", "iteration", "work", "link", "waits", "network"}};
  for (const auto& [nodes, choice] : points) {
    const Prediction& time = choice.prediction;
    auto& row = rows.emplace_back(std::vector{std::to_string(nodes), fmt::format("{}", gpu_fraction(choice))});
    for (const double seconds : {time.total(), std::max(time.cpu, time.gpu), time.memory, time.sync, time.network})
      row.push_back(fmt::format("{:.1f}", 1e6 * seconds));
  }
  return fmt::format("\n{}: predicted microseconds, not checked on a network\n", title) +
         aligned_table(rows, ">>>>>>>");
}

std::string forecast_json(const std::string& matrix, const Forecast& forecast) {
  const auto or_null = [](const std::optional<double>& number) { return number ? Json(*number) : Json(); };
  const MachineModel& machine = forecast.machine;
  const Prediction& time = forecast.choice.prediction;
  Json record;
  record["version"] = prediction_version;
  record["matrix"] = matrix;
  record["gpu_fraction"] = gpu_fraction(forecast.choice);
  record["memory"] = forecast.memory();
  record["streaming"] = forecast.choice.streams;
  record["seconds_per_iteration"] = time.total();
  record["terms"] = terms_json(time);
  record["alone"] = {{"cpu", forecast.cpu_alone()}, {"gpu", or_null(forecast.gpu_alone())}};
  record["gpu_bytes_needed"] = std::llround(forecast.need());
  record["model_error"] = {
      {"median_where_fitted", median_error_where_fitted}, {"median", median_error_elsewhere}, {"worst", worst_error}};
  record["machine"] = {{"name", machine.name},
                       {"description", machine.description},
                       {"source", machine.is_measured ? "measured" : "published"},
                       {"caveat", machine.caveat.empty() ? Json() : Json(machine.caveat)},
                       {"overridden", forecast.overridden},
                       {"threads", machine.rates.threads},
                       {"gpu_bytes", or_null(machine.gpu_bytes)},
                       {"one_memory", machine.rates.one_memory},
                       {"gpu_bytes_per_second", machine.rates.gpu_bytes_per_second},
                       {"cpu_bytes_per_second", machine.rates.cpu_bytes_per_second},
                       {"link_bytes_per_second", machine.rates.link_bytes_per_second},
                       {"round_trip_seconds", machine.rates.flag_round_trip_seconds}};
  if (const auto& network = forecast.network) {
    record["scaling"] = {
        {"network", {{"bytes_per_second", network->bytes_per_second}, {"latency_seconds", network->latency_seconds}}},
        {"strong", scaling_json(forecast.scaling(ScalingKind::strong))},
        {"weak", scaling_json(forecast.scaling(ScalingKind::weak))}};
  }
  return json_line(record) + "\n";
}

std::string forecast_text(const std::string& matrix, const Forecast& forecast) {
  const MachineModel& machine = forecast.machine;
  const NodeRates& rates = machine.rates;
  const auto size = [](const double bytes) { return readable_bytes(std::llround(bytes)); };
  std::string source = machine.is_measured ? "measured by yoke probe" : "the maker's published figures, not measured";
  if (!forecast.overridden.empty()) source += "; changed by " + listed(forecast.overridden, " and ");

  std::string text = field("matrix", matrix_title(matrix));
  text += field("machine", printable(machine.description));
  text += field("source", source);
  text += field("rates", fmt::format("GPU {:.0f} GB/s, CPU {:.0f} GB/s{}, link {:.3g} GB/s",
                                     1e-9 * rates.gpu_bytes_per_second, 1e-9 * rates.cpu_bytes_per_second,
                                     rates.one_memory ? " of that" : "", 1e-9 * rates.link_bytes_per_second));
  text += field("GPU memory", "the whole matrix needs about " + size(forecast.need()) +
                                  (machine.gpu_bytes ? ", of " + size(*machine.gpu_bytes)
                                                     : ", which is taken to fit; give --gpu-memory if it may not"));
  text += field("choice", fmt::format("gpu_fraction {}, memory {}{}", gpu_fraction(forecast.choice), forecast.memory(),
                                      forecast.choice.streams ? ", streaming" : ""));
  text += field("predicted", readable_seconds(forecast.choice.prediction.total()) + " an iteration of plain CG");
  text += field("CPU alone", readable_seconds(forecast.cpu_alone()));
  const std::optional<double> gpu_alone = forecast.gpu_alone();
  text += field("GPU alone", gpu_alone ? readable_seconds(*gpu_alone) : "the matrix does not fit");
  text += field("model error",
                fmt::format("on an H100, {:.0f} to {:.0f}% in the median and up to {:.0f}%; unknown elsewhere",
                            100 * median_error_where_fitted, 100 * median_error_elsewhere, 100 * worst_error));
  const double gain = gpu_alone.value_or(0.0) / forecast.choice.prediction.total() - 1.0;
  if (forecast.is_split() && gain > 0.0 && gain < median_error_elsewhere) {
    text +=
        field("note", fmt::format("the split gains {:.0f}% on the GPU alone, which is within that error", 100 * gain));
  }
  if (!machine.caveat.empty()) text += field("note", machine.caveat);
  if (const auto& network = forecast.network) {
    text += field("network", fmt::format("assumed: {:.3g} GB/s each way, latency {}", 1e-9 * network->bytes_per_second,
                                         readable_seconds(network->latency_seconds)));
    text += scaling_text("This matrix on more nodes", forecast.scaling(ScalingKind::strong));
    text += scaling_text("As many rows on each node", forecast.scaling(ScalingKind::weak));
  }
  return text;
}

ExitCode run_predict(const Arguments& arguments) {
  Forecast forecast{find_machine(arguments.one("--machine")), {}, {}, {}, {}};
  const MachineModel& machine = forecast.machine;
  const double own_memory = machine.gpu_bytes.value_or(0.0);
  apply_overrides(arguments, forecast);
  if (arguments.has("--scaling") || arguments.has("--network-bandwidth") || arguments.has("--network-latency"))
    forecast.network = network_options(arguments);

  const std::string& matrix = arguments.one("MATRIX");
  use_threads({});
  Csr a = load_with_progress(matrix);
  try {
    if (solver_options(arguments).mirror) a = with_mirror_image(a.view(), {});
    const MatrixEstimate estimate = estimate_matrix(a.view(), machine.rates.threads);
    forecast.problem = estimate.problem;
    if (!estimate.is_symmetric)
      warn("the matrix is not symmetric, so yoke solves it only if identity rows are the cause.");
  } catch (const InputError& error) {
    throw InputError(matrix, 0, error.cause(), error.remedy());
  }
  forecast.problem.gpu_room = machine.gpu_bytes.value_or(std::numeric_limits<double>::max());
  if (machine.rates.one_memory && forecast.need() > std::max(own_memory, forecast.problem.gpu_room)) {
    throw UnsupportedError("the matrix does not fit the one memory that the GPU and the CPU of " + machine.name +
                           " share");
  }
  forecast.problem.may_stream = !machine.rates.one_memory;
  forecast.choice = choose_split(forecast.problem, machine.rates);
  print(arguments.has("--json") ? forecast_json(matrix, forecast) : forecast_text(matrix, forecast));
  return ExitCode::done;
}

}  // namespace

Command predict_command() {
  Command command{
      "predict",
      "Predict the split, the memory and the time of an iteration on another machine",
      {matrix_parameter(),
       option("--machine", "NAME", listed(machine_names()) + ", or a profile's file or folder", Count::once),
       option("--gpu-bandwidth", "GB/S", "What if the GPU read its memory this fast"),
       option("--cpu-bandwidth", "GB/S", "What if the CPU read memory this fast"),
       option("--link-bandwidth", "GB/S", "What if the link moved this much each way"),
       option("--link-latency", "US", "What if its round trip took so many microseconds"),
       option("--gpu-memory", "SIZE", "What if the GPU had this much memory, such as 20GiB"),
       flag("--scaling", "Also predict up to 1,024 such nodes"),
       flag("--mirror", "The matrix holds one triangle; fill in the other"), flag("--json", "Print one JSON object")},
      {"yoke predict gen:like-hood --machine gh200", "yoke predict A.mtx.gz --machine results/node --gpu-memory 20GiB"},
      run_predict};
  add_network_options(command);
  return command;
}

}  // namespace yoke::cli
