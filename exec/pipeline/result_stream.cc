#include "exec/pipeline/result_stream.h"

#include <utility>

namespace sextant::exec {

// Joins small batches, so that the sink gets few.
class ResultStream::MorselWriter final : public Writer {
 public:
  MorselWriter(ResultStream& stream, Positions columns)
      : stream_(stream), selector_(std::move(columns)) {}

  void begin_morsel(uint64_t sequence) override { sequence_ = sequence; }
  void write(const Batch& batch) override {
    const size_t batch_rows = stream_.context_.batch_rows();
    for (size_t first = 0; first < batch.size;) {
      if (!pending_) pending_.emplace(stream_.types_, stream_.context_.memory());
      const size_t count = std::min(batch.size - first, batch_rows - pending_->size());
      pending_->append(selector_.slice(batch.columns, first, count));
      first += count;
      if (pending_->size() == batch_rows) hand_over(false);
    }
  }
  void end_morsel() override { hand_over(true); }
  bool has_room() override { return stream_.has_room_for(sequence_); }

 private:
  void hand_over(bool completes) {
    stream_.add(sequence_, std::exchange(pending_, std::nullopt), completes);
  }

  ResultStream& stream_;
  Selector selector_;
  uint64_t sequence_ = 0;
  std::optional<RowBuffer> pending_;
};

class ResultStream::FlushStep final : public Step {
 public:
  explicit FlushStep(ResultStream& stream) : stream_(stream) {}

  size_t start() override { return stream_.flush() ? 0 : 1; }
  std::unique_ptr<Task> make_task() override { return std::make_unique<FlushTask>(stream_); }

 private:
  class FlushTask final : public Task {
   public:
    explicit FlushTask(ResultStream& stream) : stream_(stream) {}
    Progress run(Clock::time_point) override {
      return stream_.flush() ? Progress::Done : Progress::Parked;
    }

   private:
    ResultStream& stream_;
  };

  ResultStream& stream_;
};

ResultStream::ResultStream(QueryContext& context, ResultSink& sink)
    : context_(context), sink_(sink) {
  for (const ResultColumn& column : context.plan().result) {
    types_.push_back(context.type_of(column.column));
  }
}

std::unique_ptr<Writer> ResultStream::make_writer(Positions columns) {
  return std::make_unique<MorselWriter>(*this, std::move(columns));
}

std::unique_ptr<Step> ResultStream::make_flush_step() { return std::make_unique<FlushStep>(*this); }

void ResultStream::add(uint64_t sequence, std::optional<RowBuffer> batch, bool completes) {
  const std::scoped_lock lock(mutex_);
  Morsel& morsel = morsels_[sequence];
  morsel.complete = completes;
  if (!batch) return;
  morsel.batches.push_back(std::move(*batch));
  ++batches_held_;
}

bool ResultStream::has_room_for(uint64_t sequence) {
  constexpr size_t kBatchesPerThread = 32;
  std::unique_lock lock(mutex_);
  deliver(lock);
  if (batches_held_ + morsels_.size() < kBatchesPerThread * context_.threads()) return true;
  // All the others wait for the head, so it goes on while the sink keeps up with it.
  const auto head = morsels_.find(head_);
  if (sequence == head_ && (head == morsels_.end() || head->second.batches.empty())) return true;
  has_parked_ = true;
  return false;
}

bool ResultStream::flush() {
  std::unique_lock lock(mutex_);
  deliver(lock);
  return batches_held_ == 0 && !context_.signals().paused;
}

void ResultStream::deliver(std::unique_lock<std::mutex>& lock) {
  if (delivering_) return;
  delivering_ = true;
  QuerySignals& signals = context_.signals();
  const uint64_t head_before = head_;
  const uint64_t rows_before = rows_delivered_;
  while (!signals.paused && !signals.stopped) {
    const std::optional<RowBuffer> batch = take_next();
    if (!batch) break;
    rows_delivered_ += batch->size();
    lock.unlock();
    // Paused first, so that a resume during the call is not lost.
    signals.paused = true;
    if (sink_.consume(batch->rows())) signals.paused = false;
    lock.lock();
  }
  delivering_ = false;
  const bool moved_on = head_ != head_before || rows_delivered_ != rows_before;
  if (moved_on && std::exchange(has_parked_, false)) signals.wake();
}

std::optional<RowBuffer> ResultStream::take_next() {
  while (!morsels_.empty() && morsels_.begin()->first == head_) {
    Morsel& morsel = morsels_.begin()->second;
    if (!morsel.batches.empty()) {
      RowBuffer batch = std::move(morsel.batches.front());
      morsel.batches.pop_front();
      --batches_held_;
      return batch;
    }
    if (!morsel.complete) break;
    morsels_.erase(morsels_.begin());
    ++head_;
  }
  return std::nullopt;
}

}  // namespace sextant::exec
