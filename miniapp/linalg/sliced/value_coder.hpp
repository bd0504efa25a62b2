#pragma once

#include <cstdint>

#include "io/entry_hash.hpp"

namespace yoke {

/// Finds a value's code in a dictionary: its place among the few distinct values of a matrix. Zero has code 0.
struct ValueCoder {
  static constexpr int most_codes = 256;
  static constexpr int slots_log2 = 10;
  static constexpr int slots = 1 << slots_log2;

  /// A hash table of the values' bits, in which 0 marks a free slot.
  struct Table {
    std::uint64_t key[slots];
    std::uint8_t code[slots];
    int codes;  ///< beyond zero's
  };

  const Table* table = nullptr;

  YOKE_PORTABLE static int first_slot(const std::uint64_t key) {
    return static_cast<int>((key ^ key >> 32U) * 0x9e3779b97f4a7c15U >> (64 - slots_log2));
  }

  /// The dictionary must have it.
  YOKE_PORTABLE std::uint8_t operator()(const double value) const {
    const std::uint64_t key = bits_of(value);
    int slot = first_slot(key);
    while (key != 0 && table->key[slot] != key) slot = (slot + 1) % slots;
    return key != 0 ? table->code[slot] : 0;
  }
};

}  // namespace yoke
