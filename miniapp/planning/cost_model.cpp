#include "planning/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace yoke {
namespace {

// These are properties of yoke's kernels, and typical of caches, rather than of one node. doc/auto.md says how they
// were found. An efficiency is the share of a plain read's bandwidth that a kernel reaches.
constexpr double cpu_efficiency = 0.75;
constexpr double cpu_efficiency_in_csr = 0.55;
constexpr double cpu_efficiency_in_cycle = 0.85;
constexpr double cpu_cache_bytes_per_thread = 3.5e6;
constexpr double cpu_cache_speedup = 2.5;
constexpr double cpu_bytes_per_halo_entry = 400.0;
constexpr double cpu_bytes_worth_a_thread = 100e3;
constexpr double team_barrier_seconds_per_thread = 0.4e-6;
/// What the CPU's cores and the link read from host memory together, over what the cores read alone.
constexpr double shared_host_bandwidth = 1.3;

constexpr double persistent_efficiency = 0.75;
constexpr double persistent_efficiency_when_split = 0.7;  // Two blocks only carry messages, and the boundary waits.
constexpr double gpu_cache_bytes = 50e6;
constexpr double gpu_cache_speedup = 5.0;
constexpr double grid_barrier_seconds = 4e-6;
constexpr double stepped_efficiency = 0.82;
constexpr double gpu_efficiency_in_cycle = 0.7;
constexpr double kernels_per_level = 8.0;
constexpr double launches_per_queued_iteration = 3.0;
constexpr double launches_per_stepped_iteration = 6.0;  // with the timers'
constexpr double more_launches_when_split = 30.0;       // a second product, two copies, their events and the timers'
constexpr double streaming_efficiency = 0.92;

constexpr double worthwhile_gain = 1.05;

/// The bytes from memory that take as long as an iteration. The vectors are used most, so they get the cache first.
double bytes_beside_cache(const SideLoad& side, const double cache_bytes, const double speedup) {
  constexpr double stored_bytes_per_row = 4.0 * sizeof(double);
  const double cached_rows = std::min(side.rows, cache_bytes / stored_bytes_per_row);
  const double cached_matrix = std::min(side.matrix_bytes, cache_bytes - stored_bytes_per_row * cached_rows);
  return bytes_moved(side) - bytes_moved({cached_matrix, cached_rows}) * (1.0 - 1.0 / speedup);
}

double predict_cpu(const IterationLoad& load, const NodeRates& rates) {
  if (load.cpu.rows == 0.0) return 0.0;
  const double threads =
      std::clamp<double>(bytes_moved(load.cpu) / cpu_bytes_worth_a_thread, 1.0, std::max(1, rates.threads));
  const double cache_bytes = cpu_cache_bytes_per_thread * threads;
  // Rows at the split wait for the halo and find it in no cache. That matters only beside a small share.
  const bool has_boundary = load.gpu.rows > 0.0 && load.halo_is_hidden;
  const double boundary = has_boundary ? std::min(cpu_bytes_per_halo_entry * load.halo_entries, cache_bytes) : 0.0;
  const double bytes = bytes_beside_cache(load.cpu, cache_bytes, cpu_cache_speedup) + boundary;
  const double efficiency = load.levels > 0   ? cpu_efficiency_in_cycle
                            : load.plain_rows ? cpu_efficiency_in_csr
                                              : cpu_efficiency;
  const double rate = efficiency * rates.cpu_bytes_per_second;
  const double alone = bytes / rate * rates.threads / threads;
  const double with_link = (bytes + load.streamed_bytes) / (shared_host_bandwidth * rate);
  return std::max(alone, with_link) + (threads - 1.0) * team_barrier_seconds_per_thread;
}

double predict_gpu(const IterationLoad& load, const NodeRates& rates) {
  if (load.gpu.rows == 0.0) return 0.0;
  const SideLoad resident{std::max(0.0, load.gpu.matrix_bytes - load.streamed_bytes), load.gpu.rows};
  // Reads over the link hold up a multiprocessor's other reads, so the two times add.
  const double streaming = load.streamed_bytes / (streaming_efficiency * rates.link_bytes_per_second);
  if (load.stepped || load.queued) {
    const double efficiency = load.levels > 0 ? gpu_efficiency_in_cycle : stepped_efficiency;
    const double launches = (load.stepped ? launches_per_stepped_iteration : launches_per_queued_iteration) +
                            kernels_per_level * load.levels;
    return bytes_moved(resident) / (efficiency * rates.gpu_bytes_per_second) + launches * rates.launch_seconds +
           streaming;
  }
  const double efficiency = load.cpu.rows > 0.0 ? persistent_efficiency_when_split : persistent_efficiency;
  return bytes_beside_cache(resident, gpu_cache_bytes, gpu_cache_speedup) / (efficiency * rates.gpu_bytes_per_second) +
         grid_barrier_seconds + streaming;
}

double interior_product_seconds(const Prediction& time) { return 0.5 * std::max(time.cpu, time.gpu); }

/// Beside the products come a first step, P and its transpose.
double kernels_in_cycle(const LevelLoad& level) { return level.products + (level.transfer_bytes > 0.0 ? 3.0 : 0.0); }

double level_seconds_on_cpu(const LevelLoad& level, const NodeRates& rates) {
  const double threads = std::clamp<double>(level.bytes() / cpu_bytes_worth_a_thread, 1.0, std::max(1, rates.threads));
  const double speedup = level.bytes() < cpu_cache_bytes_per_thread * threads ? cpu_cache_speedup : 1.0;
  return level.bytes_per_cycle() / (speedup * cpu_efficiency_in_cycle * rates.cpu_bytes_per_second) * rates.threads /
             threads +
         kernels_in_cycle(level) * (threads - 1.0) * team_barrier_seconds_per_thread;
}

double level_seconds_on_gpu(const LevelLoad& level, const NodeRates& rates) {
  return std::max(level.bytes_per_cycle() / (gpu_efficiency_in_cycle * rates.gpu_bytes_per_second),
                  kernels_in_cycle(level) * rates.launch_seconds);
}

/// Its b crosses the link one way, and its x the other.
double hand_over_seconds(const LevelLoad& level, const NodeRates& rates) {
  return 2.0 * (rates.small_copy_seconds + sizeof(double) * level.rows / rates.link_bytes_per_second);
}

SplitProblem with_rows_scaled(SplitProblem problem, const double factor) {
  problem.rows *= factor;
  problem.cpu_matrix_bytes *= factor;
  problem.gpu_matrix_bytes *= factor;
  problem.gpu_vector_bytes *= factor;
  return problem;
}

}  // namespace

double bytes_moved(const SideLoad& side) {
  constexpr double vector_bytes_per_row = 10.0 * sizeof(double);
  return side.matrix_bytes + vector_bytes_per_row * side.rows;
}

double cpu_rate_from(const SideLoad& side, const int threads, const double seconds) {
  return bytes_beside_cache(side, cpu_cache_bytes_per_thread * threads, cpu_cache_speedup) / (cpu_efficiency * seconds);
}

NodeRates with_round_trip(NodeRates rates, const double flag_round_trip_seconds) {
  // Whatever the host waits for has crossed the link there and back once.
  const double change = flag_round_trip_seconds - rates.flag_round_trip_seconds;
  for (double* latency : {&rates.flag_round_trip_seconds, &rates.small_copy_seconds, &rates.launch_and_wait_seconds}) {
    *latency = std::max(0.0, *latency + change);
  }
  return rates;
}

// The format pays for short rows with mispredicted branches, and for a wide band with its windows.
bool triangle_pays(const Index rows, const Offset entries, const Index band, const int threads) {
  const Offset window_entries = Offset{threads - 1} * std::min(band, rows / 2);
  return entries >= Offset{20} * rows && 8 * window_entries <= entries;
}

Prediction predict(const IterationLoad& load, const NodeRates& rates) {
  Prediction time{predict_cpu(load, rates), predict_gpu(load, rates), 0.0, 0.0};
  if (load.gpu.rows > 0.0 && load.stepped) time.sync = 2.0 * rates.launch_and_wait_seconds;
  if (load.gpu.rows == 0.0 || load.cpu.rows == 0.0) return time;

  if (rates.one_memory) time.gpu += bytes_moved(load.cpu) / (persistent_efficiency * rates.gpu_bytes_per_second);
  const double latency = load.stepped ? 2.0 * rates.small_copy_seconds : rates.flag_round_trip_seconds;
  const double exchange = latency + sizeof(double) * load.halo_entries / rates.link_bytes_per_second;
  const double interior_product = load.halo_is_hidden ? interior_product_seconds(time) : 0.0;
  time.memory = std::max(0.0, exchange - interior_product);
  time.sync += load.stepped ? more_launches_when_split * rates.launch_seconds : 2.0 * rates.flag_round_trip_seconds;
  if (load.levels == 0) return time;
  // The sides take turns: the GPU waits for the host's coarse levels, and its part of a vector crosses the link twice.
  time.sync += std::min(time.cpu, time.gpu);
  time.memory += 2.0 * sizeof(double) * load.gpu.rows / rates.link_bytes_per_second;
  return time;
}

Prediction predict_split(const SplitProblem& problem, const double gpu_share, const NodeRates& rates) {
  const double cpu_share = 1.0 - gpu_share;
  const double need = gpu_share * (problem.gpu_matrix_bytes + problem.gpu_vector_bytes);
  return predict({{cpu_share * problem.cpu_matrix_bytes, cpu_share * problem.rows},
                  {gpu_share * problem.gpu_matrix_bytes, gpu_share * problem.rows},
                  std::max(0.0, need - problem.gpu_room),
                  problem.halo_entries,
                  problem.halo_is_hidden,
                  gpu_share < 1.0 ? problem.stepped_when_split : problem.stepped_alone},
                 rates);
}

SplitChoice choose_split(const SplitProblem& problem, const NodeRates& rates) {
  SplitChoice best{0.0, false, predict_split(problem, 0.0, rates)};
  // Takes the best of (least, most] if it beats the best so far by `gain`.
  const auto consider = [&](const double least, const double most, const bool streams, const double gain) {
    constexpr int points = 200;
    double to_beat = best.prediction.total() / gain;
    for (int k = 0; k < points; ++k) {
      const double share = most - (most - least) * k / points;
      const Prediction prediction = predict_split(problem, share, rates);
      if (prediction.total() >= to_beat) continue;
      best = {share, streams, prediction};
      to_beat = prediction.total();
    }
  };
  const double resident =
      std::clamp(problem.gpu_room / (problem.gpu_matrix_bytes + problem.gpu_vector_bytes), 0.0, 1.0);
  if (resident == 1.0) consider(1.0, 1.0, false, 1.0);
  if (problem.may_split) consider(0.0, resident, false, worthwhile_gain);
  const double with_vectors_only = std::clamp(problem.gpu_room / problem.gpu_vector_bytes, 0.0, 1.0);
  if (problem.may_stream && resident < 1.0 && (problem.may_split || with_vectors_only == 1.0)) {
    consider(problem.may_split ? resident : 1.0, with_vectors_only, true, worthwhile_gain);
  }
  return best;
}

Range choose_gpu_levels(const std::vector<LevelLoad>& levels, const double room, const NodeRates& rates) {
  const auto count = static_cast<Index>(levels.size());
  Range best{0, 0};
  double best_gain = 0.0;
  for (Index begin = 0; begin < count; ++begin) {
    double gain = -hand_over_seconds(levels[begin], rates);
    double bytes = 0.0;
    for (Index end = begin + 1; end <= count; ++end) {
      const LevelLoad& last = levels[end - 1];
      gain += level_seconds_on_cpu(last, rates) - level_seconds_on_gpu(last, rates);
      bytes += last.bytes();
      // The GPU has its own b and x of a level that it hands back.
      const bool hands_back = end < count;
      if (bytes + (hands_back ? 2.0 * sizeof(double) * levels[end].rows : 0.0) > room) break;
      const double net_gain = gain - (hands_back ? hand_over_seconds(levels[end], rates) : 0.0);
      if (net_gain <= best_gain) continue;
      best = {begin, end};
      best_gain = net_gain;
    }
  }
  return best;
}

bool streamed_multigrid_pays(const double rows, const double entries, const double room, const NodeRates& rates) {
  // Typical of the six PDE systems. Long rows mean blocks, with six modes and one step of smoothing.
  const bool has_blocks = entries >= 30.0 * rows;
  const double stored_vectors = 80.0 * rows;
  const double moved_vectors = 300.0 * rows;
  struct Part {
    double bytes;
    double passes;  ///< in an iteration
  };
  const Part matrix{9.0 * entries, has_blocks ? 3.0 : 5.0};
  const Part coarse_matrices{60.0 * rows, 4.0};
  const Part transfers{(has_blocks ? 186.0 : 60.0) * rows, 1.0};
  constexpr double fewest_iterations = 12.0;
  constexpr double margin = 1.2;

  if (room < stored_vectors) return false;
  double left = room - stored_vectors;
  double stored = 0.0;
  double moved = moved_vectors;
  double streamed = 0.0;
  for (const Part& part : {matrix, coarse_matrices, transfers}) {
    stored += part.bytes;
    moved += part.passes * part.bytes;
    streamed += part.passes * std::max(0.0, part.bytes - left);
    left = std::max(0.0, left - part.bytes);
  }
  const double saved_by_triangle = entries >= 20.0 * rows ? 0.45 * matrix.passes * matrix.bytes : 0.0;
  const double on_cpu = (moved - saved_by_triangle) / (cpu_efficiency_in_cycle * rates.cpu_bytes_per_second);
  const double on_gpu = (moved - streamed) / (gpu_efficiency_in_cycle * rates.gpu_bytes_per_second) +
                        streamed / (streaming_efficiency * rates.link_bytes_per_second);
  return margin * (fewest_iterations * on_gpu + stored / rates.link_bytes_per_second) < fewest_iterations * on_cpu;
}

SplitProblem refined_mesh(SplitProblem problem, const double factor) {
  const double band = 0.5 * problem.halo_entries;
  if (band > 1.0 && problem.rows > band)
    problem.halo_entries *= std::pow(factor, std::log(band) / std::log(problem.rows));
  return with_rows_scaled(problem, factor);
}

SplitChoice choose_split_on_nodes(const SplitProblem& whole, const int nodes, const NodeRates& rates,
                                  const Network& network) {
  if (nodes == 1) return choose_split(whole, rates);
  SplitProblem own = with_rows_scaled(whole, 1.0 / nodes);
  own.halo_entries = std::min(own.halo_entries, own.rows);
  own.stepped_alone = own.stepped_when_split = true;  // The host calls MPI between the phases.
  SplitChoice choice = choose_split(own, rates);
  Prediction& time = choice.prediction;

  // A range reads one band beyond each of its cuts, from as many nodes as that spans.
  const double band = 0.5 * whole.halo_entries;
  const double cuts = std::min(2, nodes - 1);
  const double neighbours = std::min<double>(cuts * std::ceil(band / own.rows), nodes - 1);
  const double bytes = sizeof(double) * std::min(cuts * band, whole.rows - own.rows);
  const double exchange = neighbours * network.latency_seconds + bytes / network.bytes_per_second;
  const double reductions = 2.0 * std::ceil(std::log2(nodes)) * network.latency_seconds;
  time.network = std::max(0.0, exchange - interior_product_seconds(time)) + reductions;
  if (choice.gpu_share > 0.0) {
    // The GPU packs the halo into host memory and is waited for; a copy and two kernels take in what arrives.
    time.memory += 2.0 * bytes / rates.link_bytes_per_second;
    time.sync += rates.launch_and_wait_seconds + 3.0 * rates.launch_seconds;
  }
  return choice;
}

std::vector<ChoiceOnNodes> predict_scaling(const ScalingKind kind, const SplitProblem& on_one_node,
                                           const NodeRates& rates, const Network& network) {
  constexpr int most_nodes = 1024;
  std::vector<ChoiceOnNodes> points;
  for (int nodes = 1; nodes <= most_nodes; nodes *= 2) {
    const SplitProblem whole = refined_mesh(on_one_node, kind == ScalingKind::weak ? nodes : 1.0);
    points.push_back({nodes, choose_split_on_nodes(whole, nodes, rates, network)});
  }
  return points;
}

}  // namespace yoke
