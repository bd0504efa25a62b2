#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "apps/study/settings.hpp"
#include "krylov/result.hpp"
#include "planning/cost_model.hpp"

namespace yoke {

/// What a solve gave each side, once `auto` and the preset had decided.
struct Work {
  IterationLoad load;
  double entries = 0.0;
  double products = 1.0;   ///< how often an iteration multiplies that many; roughly, with multigrid
  double gpu_share = 0.0;  ///< of the entries
  double gpu_bytes = 0.0;  ///< that the GPU's rows need, whether resident or streamed
  std::string memory;
  int threads = 0;
  bool may_stream = false;
};

/// One line of results.jsonl, as far as the analysis needs it.
struct Pass {
  std::string matrix;
  std::string name;    ///< that the deck gives the matrix, if any
  Settings checksums;  ///< of `matrix`, `rhs`, `x0` and `null_space`, as far as the line has them
  Settings settings;
  std::string preconditioner_used;  ///< empty if the line does not say
  int solves = 1;                   ///< that share a set-up
  std::size_t right_hand_sides = 1;
  std::string status = "fixed_iterations";
  std::string warning;
  std::string diagnosis;
  bool cut_off = false;
  std::string device = "cuda";
  bool emulated = false;  ///< the machine has no GPU, whether or not this pass gave it rows
  std::int64_t iterations = 0;
  std::int64_t rows = 0;
  std::int64_t nonzeros = 0;
  std::int64_t gpu_rows = 0;
  Seconds seconds;
  int ranks = 1;
  double imbalance = 1.0;
  std::int64_t shared_pages = 0;
  std::int64_t page_faults = 0;
  std::optional<double> gpu_joules;
  std::optional<Work> work;  ///< empty if the line does not count its bytes
  std::vector<double> residual_history;

  std::string preconditioner() const {
    return preconditioner_used.empty() ? setting_or(settings, "preconditioner", "none") : preconditioner_used;
  }
};

/// A case that could not run, such as one in a memory mode that the machine lacks.
struct SkippedCase {
  std::string matrix;
  Settings settings;
  std::string reason;
  std::string name;
};

/// The bytes a second that a profile's plain reads reached.
struct ReadLimits {
  std::optional<double> cpu;
  std::optional<double> gpu;
  int threads = 0;
};

/// What one run left in its folder.
struct Results {
  std::string folder;
  std::string name;                                        ///< tells it from the others in a report
  std::vector<std::pair<std::string, std::string>> facts;  ///< about the node, the build and the deck
  std::vector<Pass> passes;
  std::vector<SkippedCase> skipped;
  std::vector<std::string> warnings;
  std::optional<double> gpu_bytes;  ///< all the memory that the GPU has
  std::optional<NodeRates> rates;   ///< from the folder's profile
  ReadLimits limits;                ///< likewise
  Settings paths;                   ///< where the run found each file that its deck names
};

/// The folders' own names, with as many of their parents as it takes to tell them apart. They must exist. Throws
/// InputError if one is named twice.
std::vector<std::string> folder_names(const std::vector<std::string>& folders);

/// Reads each folder's results.jsonl, and its run.json if it has one. Throws InputError.
std::vector<Results> read_results(const std::vector<std::string>& folders);

}  // namespace yoke
