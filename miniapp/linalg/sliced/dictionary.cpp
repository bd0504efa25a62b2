#include "linalg/sliced/dictionary.hpp"

#include <cstring>

#include "backend/parallel.hpp"

namespace yoke {
namespace {

/// What other threads may be changing. An old value does no harm.
template <class T>
KOKKOS_INLINE_FUNCTION T peek(const T& shared) {
#if YOKE_ON_GPU
  return shared;
#else
  return __atomic_load_n(&shared, __ATOMIC_RELAXED);
#endif
}

/// Enters a row's values into the table, until that has too many. Timing decides the codes, but no product's bits.
struct EnterValues {
  SideRows rows;
  ValueCoder::Table* table;

  KOKKOS_INLINE_FUNCTION bool enter(const std::uint64_t key) const {
    for (int probe = 0, slot = ValueCoder::first_slot(key); probe < ValueCoder::slots; ++probe) {
      std::uint64_t held = peek(table->key[slot]);
      if (held == key) return true;
      if (peek(table->codes) >= ValueCoder::most_codes) break;
      if (held == 0) held = Kokkos::atomic_compare_exchange(&table->key[slot], held, key);
      if (held == 0) table->code[slot] = static_cast<std::uint8_t>(Kokkos::atomic_fetch_add(&table->codes, 1) + 1);
      if (held == 0 || held == key) return true;
      slot = (slot + 1) % ValueCoder::slots;
    }
    return false;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Index i) const {
    const SideRows::Row row = rows[i];
    std::uint64_t last = 0;
    for (Index k = 0; k < row.length; ++k) {
      const std::uint64_t key = bits_of(row.value(k));
      if (key != 0 && key != last && !enter(key)) return;
      last = key;
    }
  }
};

}  // namespace

Dictionary::Dictionary(const Executor& gpu) : gpu_(gpu) {
  constexpr const char* label = "yoke::linalg::dictionary";
  values_ = gpu.allocate<double>(label, ValueCoder::most_codes);
  table_ = {gpu.allocate<ValueCoder::Table>(label, 1), Executor::cpu().allocate<ValueCoder::Table>(label, 1)};
}

std::optional<ValueCoder> Dictionary::learn(const SideRows& rows, const Executor& reader) {
  ValueCoder::Table* const table = table_[reader.processor()].data();
  reader.fill(table, 0, sizeof *table);
  ValueCoder::Table found{};
  for (const Index count : {min_of<Index>(rows.rows, 1024), rows.rows}) {
    parallel_for(reader, "yoke::linalg::find_values", count, EnterValues{rows, table});
    found = reader.read(table);
    if (found.codes >= ValueCoder::most_codes) return std::nullopt;
  }
  double values[ValueCoder::most_codes] = {};
  for (int slot = 0; slot < ValueCoder::slots; ++slot) {
    if (found.key[slot] != 0) std::memcpy(&values[found.code[slot]], &found.key[slot], sizeof(double));
  }
  gpu_.copy_from_host(values_.data(), values, sizeof values);
  return ValueCoder{table};
}

}  // namespace yoke
