#pragma once

// The time of an iteration as T = max(T_CPU, T_GPU) + T_mem + T_sync, and the split that makes it least.

#include <vector>

#include "backend/profile/profile.hpp"
#include "core/index.hpp"
#include "core/level_load.hpp"

namespace yoke {

/// What one iteration asks of a side: the bytes of its part of A, and its rows.
struct SideLoad {
  double matrix_bytes = 0.0;
  double rows = 0.0;
};

struct IterationLoad {
  SideLoad cpu;
  SideLoad gpu;
  double streamed_bytes = 0.0;  ///< the part of the GPU's matrix bytes that it reads over the link
  double halo_entries = 0.0;    ///< both ways together
  bool halo_is_hidden = true;   ///< behind the interior product
  bool stepped = false;         ///< the host launches and waits in every phase, instead of exchanging flags
  bool queued = false;          ///< the GPU's kernels follow each other without the host
  bool plain_rows = false;      ///< the format is CSR
  int levels = 0;               ///< of multigrid, whose cycle's bytes then count as the matrix's
};

/// Seconds for one iteration.
struct Prediction {
  double cpu = 0.0;
  double gpu = 0.0;
  double memory = 0.0;
  double sync = 0.0;
  double network = 0.0;  ///< between nodes

  double total() const { return (cpu > gpu ? cpu : gpu) + memory + sync + network; }
};

Prediction predict(const IterationLoad& load, const NodeRates& rates);

/// The bytes that a side reads and writes in an iteration, whether in a cache or in memory.
double bytes_moved(const SideLoad& side);

/// The NodeRates::cpu_bytes_per_second at which the CPU's share `side` takes `seconds` an iteration.
double cpu_rate_from(const SideLoad& side, int threads, double seconds);

/// The rates of a link with another latency.
NodeRates with_round_trip(NodeRates rates, double flag_round_trip_seconds);

/// Whether the CPU is faster with one triangle of a symmetric matrix whose entries lie within `band` of the diagonal.
bool triangle_pays(Index rows, Offset entries, Index band, int threads);

/// A whole matrix as each side would store it, and what limits the GPU's share.
struct SplitProblem {
  double rows = 0.0;
  double cpu_matrix_bytes = 0.0;
  double gpu_matrix_bytes = 0.0;
  double gpu_vector_bytes = 0.0;  ///< these must be in GPU memory even for streamed rows
  double gpu_room = 0.0;
  double halo_entries = 0.0;
  bool halo_is_hidden = true;
  bool stepped_alone = false;
  bool stepped_when_split = false;
  bool may_stream = false;
  bool may_split = true;  ///< or else one side takes every row
};

struct SplitChoice {
  double gpu_share = 0.0;  ///< of the entries
  bool streams = false;
  Prediction prediction;
};

/// What the GPU has no room for is streamed.
Prediction predict_split(const SplitProblem& problem, double gpu_share, const NodeRates& rates);

/// A split must promise 5% more than one side alone, and streaming 5% more than none, since the model is no better.
SplitChoice choose_split(const SplitProblem& problem, const NodeRates& rates);

/// Of coarse levels that the host calls, the consecutive ones that make a cycle quickest on the GPU, within its `room`.
Range choose_gpu_levels(const std::vector<LevelLoad>& levels, double room, const NodeRates& rates);

/// Whether a GPU that streams what exceeds its `room` ends a first solve with multigrid before the CPU alone would.
/// The host builds the hierarchy either way.
bool streamed_multigrid_pays(double rows, double entries, double room, const NodeRates& rates);

/// What joins the nodes. The defaults assume a port of 200 Gb/s.
struct Network {
  double bytes_per_second = 25e9;  ///< each way, for one node
  double latency_seconds = 2e-6;   ///< of a small message, one way
};

/// The matrix of a like mesh with `factor` times the rows. Its halo stays the same power of them: 2/3 in three
/// dimensions, 1/2 in two.
SplitProblem refined_mesh(SplitProblem problem, double factor);

/// The best split of one of `nodes` equal ranges of a banded matrix's rows, each on a node of its own.
SplitChoice choose_split_on_nodes(const SplitProblem& whole, int nodes, const NodeRates& rates, const Network& network);

/// Strong scaling divides the matrix among the nodes. Weak scaling refines its mesh with them.
enum class ScalingKind { strong, weak };

struct ChoiceOnNodes {
  int nodes = 1;
  SplitChoice choice;
};

/// For 1, 2, 4, ..., 1,024 nodes.
std::vector<ChoiceOnNodes> predict_scaling(ScalingKind kind, const SplitProblem& on_one_node, const NodeRates& rates,
                                           const Network& network);

}  // namespace yoke
