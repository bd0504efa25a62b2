#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "backend/runtime.hpp"
#include "distribution/sides.hpp"

namespace yoke {

struct SharingChoice {
  MemoryMode mode = MemoryMode::explicit_copy;
  Exchange exchange = Exchange::halo;
  bool advice = false;
  bool prefetch = false;
};

/// Whether a vector has room for the other side's entries, as the input of a product must.
enum class Ghosts { without, with };

/// A side's entries of a vector, column by column.
struct SideVector {
  ViewOf<double**> entries;
  Index origin = 0;  ///< where the side's row 0 lies; ghosts may stand before it

  double* column(const int which) const { return entries.data() + (which * entries.extent(0) + origin); }
};

/// A memory mode: the Kokkos memory spaces that vectors lie in, and how a side's ghosts are brought over.
class Sharing {
 public:
  virtual ~Sharing() = default;

  /// The two sides' parts of a vector with ghosts may be the same View.
  virtual PerSide<SideVector> allocate(const char* label, Ghosts ghosts, int columns) const = 0;

  virtual bool moves_ghosts() const = 0;
  /// Whether a copy engine moves them, which a running kernel does not hold up.
  virtual bool has_copy_engine() const { return false; }

  /// Queues whatever makes `side`'s ghosts of `x` current.
  virtual void bring_ghosts_to(Processor side, const PerSide<double*>& x, GpuQueue& copies) const = 0;
};

/// The capability that `device` lacks for a mode, if any.
std::optional<std::string> why_unsupported(MemoryMode mode, bool split, const Gpu& device);

/// The GPU memory that one column of a vector may come to take.
std::int64_t gpu_vector_bytes(const SharingChoice& choice, const Layout& layout, Ghosts ghosts);

std::unique_ptr<Sharing> make_sharing(const SharingChoice& choice, const Sides& sides);

}  // namespace yoke
