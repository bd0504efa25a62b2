#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "distribution/ranks/ghost_map.hpp"
#include "distribution/sharing.hpp"

namespace yoke {

/// Brings each side the entries of a vector that it reads but does not own: the other side's by the sharing mode, and
/// other ranks' by MPI. A product makes these calls in their order here, and works between them.
class Halo {
 public:
  /// An entry that another rank reads. A side lists them in the order of the messages, so that threads write far apart.
  struct Sent {
    Index row;
    Index slot;
  };

  /// `map` is empty for a process that is alone.
  Halo(Sides& sides, const Sharing& sharing, const GhostMap& map);

  /// The most GPU memory that one takes.
  static std::int64_t most_gpu_bytes(const GhostMap& map);

  /// Call once the CPU has written its part of `x` and the GPU's writes are queued. Interior rows may be multiplied
  /// next.
  void begin(const PerSide<double*>& x);

  /// Work that `side` starts after this sees the other side's entries. Only the CPU has to wait for them here.
  /// The GPU comes first.
  void end(Processor side);

  /// Posts the messages to other ranks. It waits for the GPU to pack its entries, so queue the GPU's product first.
  void send();

  /// Waits for other ranks' entries, but not for slower neighbours to take theirs. Gives them as each side reads them.
  PerSide<const double*> receive();

  /// Waits for all messages. After a failure it posts them first if need be, so that no neighbour waits for ever.
  void finish();

  /// For a driver that hands over through flags. If copy engines carry the halos of a split, this gives a function that
  /// starts both copies of `x`, and then copies a flag from GPU memory to pinned memory. Otherwise it is empty.
  std::function<void()> record_copies(const PerSide<double*>& x, std::uint32_t* flag, const std::uint32_t* value);
  void wait_for_copies();

  /// Adds the time spent on copies between the sides since the last call.
  void take_seconds(Seconds& seconds);

 private:
  struct BetweenSides {
    BetweenSides() : copies(GpuQueue::Role::copies) {}

    Event written;
    PerSide<Event> arrived;
    PerSide<QueueTimer> timers;
    GpuQueue copies;
  };

  void queue_copies();

  Sides& sides_;
  const Sharing& sharing_;
  PerSide<double*> x_;
  std::optional<BetweenSides> between_sides_;

  PerSide<View<Sent>> sent_;
  std::optional<Event> packed_;
  View<double> outgoing_;
  View<double> incoming_;
  View<double> incoming_on_gpu_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  bool is_posted_ = false;
};

}  // namespace yoke
