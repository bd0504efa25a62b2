#pragma once

// The coo format, for a GPU's rows whose columns lie all over p. Row after row, each such entry would ask L2 for a
// cache line of its own. So the entries of a strip of rows are sorted by column: neighbouring threads then share lines,
// and all strips sweep through p together, which keeps their part of it in L2.
//
// A team adds the products to slots in its scratch memory, a round at a time. No two entries of a round have the same
// slot, so there are no atomics and the order of each sum is fixed. A row has as many slots as that takes.

#include <cstdint>

#include "backend/cache_hints.hpp"
#include "backend/share.hpp"
#include "core/algorithm.hpp"

namespace yoke {

struct Strip {
  Offset first_entry;
  Index entries;
  Range rows;
  Range slots;  ///< of those rows; entries with other slots are skipped
};

/// The threads that share a strip. `barrier()` waits for all of them.
template <class Barrier>
struct StripTeam {
  int thread;
  int threads;  ///< a power of two, and at most those that the strips were cut for
  double* slot;
  Barrier barrier;
};

template <class Barrier>
YOKE_PORTABLE StripTeam<Barrier> strip_team(const int thread, const int threads, double* slot, const Barrier barrier) {
  return {thread, threads, slot, barrier};
}

/// The strips as a kernel reads them.
struct CooView {
  static constexpr int chunk = 32;     ///< entries whose columns count from one base
  static constexpr int per_round = 2;  ///< entries of each thread

  const Strip* strip = nullptr;
  const Index* first_strip = nullptr;  ///< of each tile, and then the end
  const std::uint32_t* key = nullptr;  ///< an entry's column above its slot; padding has a slot that no row has
  const Index* base = nullptr;
  const double* value = nullptr;
  const std::uint16_t* slot_end = nullptr;  ///< of each row
  int slot_bits = 0;

  /// Gives `update` the products of a strip's rows, and returns this thread's part of its sum.
  YOKE_ALSO_FOR_HOST_TYPES
  template <class Team, class Update>
  YOKE_PORTABLE double multiply(const Strip own, const Team& team, const double* x, const Update& update) const {
    for (Index k = team.thread; k < own.slots.size(); k += team.threads) team.slot[k] = 0.0;
    team.barrier();
    if (own.entries > 0) add_products(own, team, x);
    const double dot = finish_rows(own, team, update);
    team.barrier();
    return dot;
  }

 private:
  static constexpr int batch = 4 * per_round;

  /// A batch's columns arrive with the factors of the one before, so it waits for memory once and not twice.
  YOKE_ALSO_FOR_HOST_TYPES
  template <class Team>
  YOKE_PORTABLE void add_products(const Strip& own, const Team& team, const double* x) const {
    const std::uint32_t* const keys = key + own.first_entry;
    const Index* const bases = base + own.first_entry / chunk;
    const double* const values = value + own.first_entry;
    const auto slots = static_cast<std::uint32_t>(own.slots.size());
    const auto entry = [&](const Index first, const int k) {
      return static_cast<std::uint32_t>(min_of(first + k * team.threads + team.thread, own.entries - 1));
    };
    std::uint32_t next_key[batch];
    Index next_base[batch];
    const auto read_keys = [&](const Index first) {
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) {
        next_key[k] = read_once(keys + entry(first, k));
        next_base[k] = bases[entry(first, k) / chunk];
      }
    };

    read_keys(0);
    YOKE_NO_UNROLL
    for (Index first = 0; first < own.entries; first += batch * team.threads) {
      std::uint32_t slot[batch];
      double factor[batch];
      double term[batch];
      YOKE_UNROLL
      for (int k = 0; k < batch; ++k) {
        const bool exists = first + k * team.threads + team.thread < own.entries;
        slot[k] = exists ? (next_key[k] & ((1U << slot_bits) - 1)) - own.slots.begin : slots;
        factor[k] = x[next_base[k] + static_cast<Index>(slot[k] < slots ? next_key[k] >> slot_bits : 0)];
        term[k] = read_once(values + entry(first, k));
      }
      read_keys(first + batch * team.threads);
      YOKE_UNROLL
      for (int round = 0; round < batch; round += per_round) {
        YOKE_UNROLL
        for (int k = round; k < round + per_round; ++k)
          term[k] = term[k] * factor[k] + (slot[k] < slots ? team.slot[slot[k]] : 0.0);
        YOKE_UNROLL
        for (int k = round; k < round + per_round; ++k) {
          if (slot[k] < slots) team.slot[slot[k]] = term[k];
        }
        team.barrier();
      }
    }
  }

  YOKE_ALSO_FOR_HOST_TYPES
  template <class Team, class Update>
  YOKE_PORTABLE double finish_rows(const Strip& own, const Team& team, const Update& update) const {
    struct Row {
      Range slots;
      decltype(update.load(0)) operands;
    };
    const auto load = [&](const Index i) {
      return Row{{i > own.rows.begin ? slot_end[i - 1] : own.slots.begin, slot_end[i]}, update.load(i)};
    };
    const auto finish = [&](const Index i, const Row& row) {
      double sum = 0.0;
      for (Index k = row.slots.begin; k < row.slots.end; ++k) sum += team.slot[k - own.slots.begin];
      return Sums{update.store(i, row.operands, sum), 0.0};
    };
    return for_share({own.rows.begin + team.thread, own.rows.end, team.threads}, load, finish).dot;
  }
};

}  // namespace yoke
