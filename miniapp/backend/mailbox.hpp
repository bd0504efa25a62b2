#pragma once

// How the two sides of a split hand over without launches or waits: through flags in pinned memory that each polls.
// Every message bears the number of its iteration, so nothing is ever reset.

#include <cstdint>

#include "core/index.hpp"
#include "core/sums.hpp"

namespace yoke {

/// Two doubles in four words, each half a value and a sequence number. A word is read or written whole, so a reader
/// can tell from one look that all has arrived, with no fence and no second trip over the link.
struct alignas(32) SumMessage {
  std::uint64_t word[4];
};

/// The two sums of an iteration.
enum class Round { curvature, residual };

/// What one side writes. Each item has its cache line to itself, and the next, which a processor fetches with it.
struct Outbox {
  struct alignas(64) Slot {
    SumMessage message;
    char gap[128 - sizeof(SumMessage)];
  };

  Slot slots[2];
  /// Released once the entries of p that this side sends stand in the CPU's p.
  std::uint32_t halo;
  char gap[128 - sizeof(std::uint32_t)];

  YOKE_PORTABLE SumMessage& message(const Round round) { return slots[static_cast<int>(round)].message; }
};

struct Mailbox {
  /// A side that hears nothing for this long gives up. It raises `failed` and carries on with NaN for the other side's
  /// sums, which ends CG through its usual test on every thread at once.
  static constexpr std::int64_t default_patience_ns = 30'000'000'000;

  Outbox from_gpu;
  Outbox from_cpu;
  /// Where copy engines carry the halos, the GPU releases this once its p is written. The CPU then starts both copies,
  /// and a third that sets `from_gpu.halo` for both sides.
  std::uint32_t gpu_is_ready;
  char gap[128 - sizeof(std::uint32_t)];
  std::uint32_t failed;
  std::int64_t patience_ns;
  std::int64_t gpu_wait_ns;  ///< how long the GPU's last run stood waiting for the CPU's sums
};

/// Where the blocks of a persistent kernel leave their sums and count their arrivals, in GPU memory. It starts as
/// zeros.
struct GridMailbox {
  static constexpr int most_blocks = 256;

  struct alignas(64) Messages {
    SumMessage of_block[most_blocks];
    SumMessage of_cpu;
    char gap[128 - sizeof(SumMessage)];
  };

  Messages rounds[2];
  std::uint32_t ghosts_arrived;
  std::uint32_t sequence;  ///< what that third copy reads
  char gap[128 - 2 * sizeof(std::uint32_t)];
  std::uint32_t arrivals;
};

/// The CPU, as a persistent kernel sees it in a split. Two extra blocks do all the talking: one sends and one fetches.
struct CpuLink {
  static constexpr int blocks = 2;

  Mailbox* mailbox = nullptr;  ///< null when the GPU has every row
  double* p = nullptr;         ///< the CPU's p, placed so that the GPU's numbering applies; null under copy engines
  Range sent;
  Range ghosts;

  YOKE_PORTABLE bool uses_copy_engines() const { return mailbox != nullptr && p == nullptr; }
};

/// The blocks of a persistent kernel that have rows, and whom they talk to.
struct GridShape {
  int blocks = 0;
  GridMailbox* mailbox = nullptr;
  CpuLink cpu;
};

/// These serve a host thread: the CPU side, and the emulated GPU.
void post(SumMessage& message, std::uint32_t sequence, const Sums& sums);
Sums receive(Mailbox& mailbox, const SumMessage& message, std::uint32_t sequence);
void release(std::uint32_t& flag, std::uint32_t sequence);
void acquire(Mailbox& mailbox, const std::uint32_t& flag, std::uint32_t sequence);

}  // namespace yoke
