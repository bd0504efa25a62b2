#pragma once

#include "core/options.hpp"

namespace yoke {

/// Fills in the options that the preset decides. Some of them may then be automatic.
Options with_preset(Options options);

/// Whether the GPU gets a format under this option that can stay in host memory.
constexpr bool can_stream(const Format format) { return format != Format::csr && format != Format::coo; }

/// Why the driver cannot go with the other options, if it cannot. `options` come from with_preset().
const char* why_driver_cannot_run(Driver driver, const Options& options, bool uses_gpu, bool uses_cpu);

/// Throws InputError where options contradict each other on any machine. It needs neither Kokkos nor a GPU.
void check_options(const Options& options);

}  // namespace yoke
