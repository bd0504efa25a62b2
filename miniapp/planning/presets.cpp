#include "planning/presets.hpp"

#include <cmath>

#include "core/errors.hpp"

namespace yoke {
namespace {

void check_ranges(const Options& options) {
  const double fraction = options.gpu_fraction.value_or(0.0);
  if (!(fraction >= 0.0 && fraction <= 1.0)) throw InputError("gpu_fraction is not a number from 0 to 1");
  if (!(options.rtol >= 0.0) || std::isinf(options.rtol)) throw InputError("rtol is negative or not finite");
  if (!(options.atol >= 0.0) || std::isinf(options.atol)) throw InputError("atol is negative or not finite");
  if (options.max_iterations.value_or(0) < 0) throw InputError("max_iterations is negative");
  if (options.fixed_iterations.value_or(0) < 0) throw InputError("fixed_iterations is negative");
  if (options.gpu_memory.value_or(0) < 0) throw InputError("gpu_memory is negative");
  if (options.threads.value_or(1) < 1) throw InputError("threads is less than 1");
  const int bits = options.offset_bits.value_or(32);
  if (bits != 32 && bits != 64) throw InputError("offset_bits is neither 32 nor 64");
}

}  // namespace

Options with_preset(Options options) {
  const bool paper = options.preset == Preset::paper;
  const auto preset = [paper](auto& option, const auto in_paper, const auto in_tuned) {
    if (!option) option = paper ? in_paper : in_tuned;
  };
  preset(options.balance, Balance::rows, Balance::work);
  preset(options.exchange, Exchange::whole, Exchange::halo);
  preset(options.format, Format::csr, Format::automatic);
  preset(options.reorder, Reorder::none, Reorder::automatic);
  preset(options.kernels, Kernels::fused, Kernels::fused);
  preset(options.driver, Driver::stepped, Driver::automatic);
  preset(options.advice, false, true);
  preset(options.prefetch, false, false);
  if (options.kernels == Kernels::kokkos_kernels && options.format == Format::automatic) options.format = Format::csr;
  return options;
}

const char* why_driver_cannot_run(const Driver driver, const Options& options, const bool uses_gpu,
                                  const bool uses_cpu) {
  if (driver == Driver::automatic || driver == Driver::stepped) return nullptr;
  if (options.kernels == Kernels::kokkos_kernels) return "kernels kokkos-kernels run only under driver stepped";
  if (driver == Driver::persistent && options.preconditioner == PreconditionerKind::amg) {
    return "driver persistent cannot run preconditioner amg";
  }
  if (driver == Driver::queued) return uses_cpu ? "driver queued needs every row on the GPU" : nullptr;
  if (uses_gpu && options.format == Format::csr) return "driver persistent needs format sliced or coo on the GPU";
  if (uses_gpu && uses_cpu && options.exchange == Exchange::whole)
    return "driver persistent runs a split only with exchange halo";
  return nullptr;
}

void check_options(const Options& options) {
  check_ranges(options);
  const Options full = with_preset(options);
  if (full.kernels == Kernels::kokkos_kernels && (full.format != Format::csr || full.offset_bits == 64)) {
    throw InputError("kernels kokkos-kernels need format csr with 32-bit offsets", "leave format and offset_bits out");
  }
  if (full.kernels == Kernels::kokkos_kernels && full.preconditioner == PreconditionerKind::amg) {
    throw InputError("preconditioner amg needs kernels fused", "leave kernels out");
  }
  if (full.streaming.value_or(false) && !can_stream(*full.format)) {
    throw InputError("streaming needs format sliced on the GPU", "set format to auto");
  }
  const std::optional<double> fraction = full.gpu_fraction;
  const bool uses_gpu = fraction && *fraction > 0.0;
  const bool uses_cpu = fraction && *fraction < 1.0;
  if (const char* reason = why_driver_cannot_run(*full.driver, full, uses_gpu, uses_cpu)) {
    throw InputError(reason, "leave driver out to get the fastest one that can run");
  }
}

}  // namespace yoke
