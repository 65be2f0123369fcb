#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

#include "exec/pipeline/step.h"

namespace sextant::exec {
namespace {

struct Claim {
  size_t morsel;
  uint64_t sequence;
};

class PipelineStep final : public Step {
 public:
  PipelineStep(QueryContext& context, Pipeline pipeline, Sink sink,
               std::shared_ptr<uint64_t> next_sequence)
      : context_(context),
        pipeline_(std::move(pipeline)),
        sink_(std::move(sink)),
        next_sequence_(std::move(next_sequence)) {}

  size_t start() override {
    const Clock::time_point start = Clock::now();
    morsel_count_ = pipeline_.source->prepare();
    context_.add_actuals(pipeline_.source_node, {.nanos = nanos_since(start)});
    first_pending_ = pipeline_.morsels == Morsels::FirstAlone;
    return pipeline_.morsels < Morsels::InOrder ? morsel_count_
                                                : std::min<size_t>(morsel_count_, 1);
  }
  std::unique_ptr<Task> make_task() override;

  QueryContext& context() const { return context_; }
  const Pipeline& pipeline() const { return pipeline_; }
  const Sink& sink() const { return sink_; }
  size_t morsel_count() const { return morsel_count_; }

  // Whether a task that is about to begin must wait for the first morsel to end, as
  // Morsels::FirstAlone requires. The first task to ask is let through, to read that morsel.
  bool holds_back_newcomer() { return first_pending_ && first_admitted_.exchange(true); }
  void admit_all() {
    if (first_pending_ && first_pending_.exchange(false)) context_.signals().wake();
  }

  bool exhausted() {
    const std::scoped_lock lock(mutex_);
    return next_morsel_ == morsel_count_;
  }
  std::optional<Claim> claim() {
    const std::scoped_lock lock(mutex_);
    if (next_morsel_ == morsel_count_) return std::nullopt;
    const Claim claim{next_morsel_++, (*next_sequence_)++};
    if (pipeline_.morsels == Morsels::AsOne) next_morsel_ = morsel_count_;
    return claim;
  }

 private:
  QueryContext& context_;
  Pipeline pipeline_;
  Sink sink_;
  size_t morsel_count_ = 0;
  std::atomic<bool> first_pending_ = false;
  std::atomic<bool> first_admitted_ = false;
  std::mutex mutex_;
  size_t next_morsel_ = 0;
  std::shared_ptr<uint64_t> next_sequence_;
};

// Runs a pipeline on one thread. Level 0 is the reader, level i is the ith operator, and the last
// level is the writer. The position is kept in `level_` and `lowest_level_` rather than on the call
// stack, so the task can yield after any batch, even while a join has more output pending.
class PipelineTask final : public Task {
 public:
  explicit PipelineTask(PipelineStep& step) : step_(step), context_(step.context()) {}

  Progress run(Clock::time_point until) override {
    constexpr size_t kMovesBetweenClockReads = 16;
    if (!writer_) {
      if (step_.holds_back_newcomer()) return Progress::Parked;
      if (step_.exhausted()) return Progress::Done;
      set_up();
    }
    if (!writer_->has_room()) return Progress::Parked;
    lap_start_ = Clock::now();
    for (size_t moves = 1; in_morsel_ || begin_morsel(); ++moves) {
      if (!move()) return Progress::Parked;
      if (context_.signals().stopped.load(std::memory_order_relaxed) ||
          (moves % kMovesBetweenClockReads == 0 && Clock::now() >= until)) {
        return Progress::Yielded;
      }
    }
    finish();
    return Progress::Done;
  }

 private:
  void set_up() {
    reader_ = step_.pipeline().source->make_reader();
    for (const Stage& stage : step_.pipeline().stages) operators_.push_back(stage.make());
    writer_ = step_.sink().make();
    actuals_.resize(operators_.size() + 2);
  }

  bool begin_morsel() {
    if (std::ranges::any_of(operators_, &Operator::satisfied)) return false;
    const std::optional<Claim> claim = step_.claim();
    if (!claim) return false;
    morsel_ = claim->morsel;
    reader_->open(morsel_);
    writer_->begin_morsel(claim->sequence);
    level_ = lowest_level_ = 0;
    in_morsel_ = true;
    return true;
  }

  const Batch* read() {
    const Batch* batch = reader_->next();
    while (batch == nullptr && step_.pipeline().morsels == Morsels::AsOne &&
           ++morsel_ < step_.morsel_count()) {
      reader_->open(morsel_);
      batch = reader_->next();
    }
    return batch;
  }

  // Takes one batch from the current level and pushes it to the next. If the level has none, moves
  // to a level that may have one. Returns false if the writer has no room.
  bool move() {
    const Batch* batch = level_ == 0 ? read() : operators_[level_ - 1]->next();
    lap(level_);
    if (batch == nullptr) return leave_level();
    if (batch->size == 0) return true;
    actuals_[level_].rows += batch->size;
    if (level_ < operators_.size()) {
      operators_[level_++]->push(*batch);
      return true;
    }
    writer_->write(*batch);
    lap(level_ + 1);
    return writer_->has_room();
  }

  bool leave_level() {
    if (level_ > 0 && operators_[level_ - 1]->satisfied()) lowest_level_ = level_;
    if (level_ > lowest_level_) {
      --level_;
    } else if (level_ < operators_.size()) {
      operators_[level_]->end_morsel();
      lowest_level_ = ++level_;
    } else {
      writer_->end_morsel();
      lap(level_ + 1);
      in_morsel_ = false;
      step_.admit_all();
      return writer_->has_room();
    }
    return true;
  }

  void lap(size_t level) {
    if (!context_.collects_actuals()) return;
    const Clock::time_point now = Clock::now();
    actuals_[level].nanos += std::chrono::nanoseconds(now - lap_start_).count();
    lap_start_ = now;
  }

  void finish() {
    step_.admit_all();
    for (const auto& op : operators_) op->close();
    writer_->close();
    lap(operators_.size() + 1);
    context_.add_actuals(step_.pipeline().source_node, actuals_.front());
    context_.add_actuals(step_.sink().node, actuals_.back());
    size_t level = 1;
    for (const Stage& stage : step_.pipeline().stages) {
      const auto [rows, nanos] = actuals_[level++];
      context_.add_actuals(stage.node, {stage.gives_node_rows ? rows : 0, nanos});
    }
  }

  PipelineStep& step_;
  QueryContext& context_;
  std::unique_ptr<Reader> reader_;
  std::vector<std::unique_ptr<Operator>> operators_;
  std::unique_ptr<Writer> writer_;
  bool in_morsel_ = false;
  size_t morsel_ = 0;
  size_t level_ = 0;
  size_t lowest_level_ = 0;           // the levels below it are exhausted for this morsel
  std::vector<NodeActuals> actuals_;  // indexed by level
  Clock::time_point lap_start_;
};

std::unique_ptr<Task> PipelineStep::make_task() { return std::make_unique<PipelineTask>(*this); }

}  // namespace

std::unique_ptr<Step> make_pipeline_step(QueryContext& context, Pipeline pipeline, Sink sink,
                                         std::shared_ptr<uint64_t> next_sequence) {
  return std::make_unique<PipelineStep>(context, std::move(pipeline), std::move(sink),
                                        std::move(next_sequence));
}

}  // namespace sextant::exec
