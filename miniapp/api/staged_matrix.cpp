#include "api/staged_matrix.hpp"

#include <utility>

#include "planning/multigrid.hpp"

namespace yoke {
namespace {

std::int64_t pattern_bytes_of(const CsrMatrix& a) {
  return std::int64_t{sizeof(Index)} * a.entries() + std::int64_t{sizeof(Offset)} * a.rows;
}

std::int64_t value_bytes_of(const CsrMatrix& a) { return std::int64_t{sizeof(double)} * a.entries(); }

}  // namespace

StagedMatrix::StagedMatrix(Executor gpu, const CsrMatrix& given, const Options& options, const Communicator& ranks)
    : gpu_(std::move(gpu)) {
  if (options.preconditioner == PreconditionerKind::amg && !spreads_multigrid(options, ranks.is_alone()))
    pool_ = pool_for_multigrid(options, given.rows, given.entries());
  goes_to_gpu_ = pool_ && options.gpu_fraction == 1.0 && !streams_multigrid(options, ranks.is_alone());
  if (goes_to_gpu_) {
    // The format will hold the values once more. Without room for that, an upload would only delay the next candidate.
    const int copies = given.value.home().is_gpu() ? 1 : 2;
    pool_->set_aside(pattern_bytes_of(given) + copies * value_bytes_of(given));
  }
  stage(given, 0);
}

void StagedMatrix::stage(const CsrMatrix& given, const std::int64_t beside) {
  matrix_ = given;
  bytes_beside_ = beside;
  const bool uploads = goes_to_gpu_ && !given.value.home().is_gpu();
  pattern_bytes_ = goes_to_gpu_ ? pattern_bytes_of(given) : 0;
  value_bytes_ = uploads ? value_bytes_of(given) : 0;
  if (pool_) pool_->set_aside(pattern_bytes_ + value_bytes_ + beside);
  if (!goes_to_gpu_) return;
  // The caller's pattern keeps its copy for updates. That of the values must be able to go.
  if (uploads) matrix_.value = {given.value.home(), given.value.on(given.value.home()), given.value.size()};
  matrix_ = matrix_.at_home_on(gpu_);
}

void StagedMatrix::substitute(const std::function<CsrMatrix()>& make) {
  const std::int64_t new_bytes = value_bytes_of(matrix_);
  if (pool_) pool_->set_aside(pattern_bytes_ + value_bytes_ + new_bytes + bytes_beside_);
  matrix_ = make();
  value_bytes_ = new_bytes;
  if (pool_) pool_->set_aside(pattern_bytes_ + value_bytes_ + bytes_beside_);
}

void StagedMatrix::make_room_for_format(const Plan& plan) {
  if (!pool_) return;
  const std::int64_t diagonal_bytes = std::int64_t{sizeof(double)} * matrix_.rows;
  pool_->set_aside(pattern_bytes_ + value_bytes_ + diagonal_bytes +
                   (goes_to_gpu_ ? plan.storage.gpu_bytes(plan.layout.gpu) : plan.host_bytes()));
}

void StagedMatrix::release(const Plan& plan) {
  matrix_ = {};
  if (pool_) pool_->set_aside(pattern_bytes_ + planned_bytes(plan));
}

void StagedMatrix::replace(const CsrMatrix& given, const Plan& plan) { stage(given, planned_bytes(plan)); }

}  // namespace yoke
