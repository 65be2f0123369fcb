#include "exec/pipeline/result_stream.h"

#include <utility>

#include "optimizer/types/string_bytes.h"
#include "optimizer/types/work_meter.h"

namespace sextant::exec {

// Coalesces small batches, so that the sink is called less often.
class ResultStream::MorselWriter final : public Writer {
 public:
  MorselWriter(ResultStream& stream, Positions columns)
      : stream_(stream), selector_(std::move(columns)) {}

  void begin_morsel(uint64_t sequence) override { sequence_ = sequence; }
  void write(const Batch& batch) override {
    constexpr size_t kFullBatchBytes = size_t{2} << 20U;
    const size_t batch_rows = stream_.context_.batch_rows();
    const bool has_long_strings = string_bytes(selector_.pick(batch).columns) > kFullBatchBytes;
    // A task cannot be parked in the middle of a batch, so this whole batch will be buffered. If it
    // does not fit, check_room() throws, and the query may restart with smaller batches.
    if (has_long_strings) check_room(string_bytes(selector_.pick(batch).columns));
    for (size_t first = 0; first < batch.size;) {
      if (!pending_) pending_.emplace(stream_.types_, stream_.context_.memory());
      size_t count = std::min(batch.size - first, batch_rows - pending_->size());
      if (has_long_strings) {
        count = rows_within(selector_.pick(batch).columns, first, count, kFullBatchBytes);
      }
      pending_->append(selector_.slice(batch.columns, first, count));
      first += count;
      if (pending_->size() == batch_rows || pending_->memory_bytes() >= kFullBatchBytes) {
        hand_over(false);
      }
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
  const bool has_rows = batch.has_value();
  HeldBatch held{std::move(batch)};
  std::unique_lock lock(mutex_);
  if (has_rows && phase_ == Phase::NoRowsYet) {
    phase_ = context_.signals().may_be_displaced() ? Phase::Withholding : Phase::Delivering;
    if (std::exchange(has_parked_, false)) context_.signals().wake();
  }
  if (has_rows && phase_ == Phase::Withholding && is_memory_full()) withhold_on_disk(held, lock);
  Morsel& morsel = morsels_[sequence];
  morsel.complete = completes;
  if (!has_rows) return;
  if (held.rows) bytes_in_memory_ += held.rows->memory_bytes();
  morsel.batches.push_back(std::move(held));
  ++batches_held_;
}

// Moves a withheld batch to the spill file. A result can be of any size, so delivery begins after
// all once the result takes 1/64 of the spill limit, or if the write fails.
void ResultStream::withhold_on_disk(HeldBatch& batch, std::unique_lock<std::mutex>& lock) {
  constexpr uint64_t kPartsOfTheDisk = 64;
  SpillFile& file = context_.spill_file();
  bool is_written = true;
  lock.unlock();
  try {
    batch.spilled = file.write(batch.rows.value());
    batch.rows.reset();
  } catch (const Error&) {
    is_written = false;
  }
  lock.lock();
  bytes_on_disk_ += batch.spilled.bytes;
  if (!is_written || bytes_on_disk_ > file.limit() / kPartsOfTheDisk) phase_ = Phase::Delivering;
}

bool ResultStream::is_memory_full() const {
  constexpr size_t kMostBytes = size_t{64} << 20U;
  constexpr size_t kPartsOfTheMemory = 16;
  return bytes_in_memory_ > std::min(context_.memory().limit() / kPartsOfTheMemory, kMostBytes);
}

bool ResultStream::has_room_for(uint64_t sequence) {
  constexpr size_t kBatchesPerThread = 32;
  std::unique_lock lock(mutex_);
  if (phase_ == Phase::Withholding) return true;
  deliver(lock);
  if (batches_held_ + morsels_.size() < kBatchesPerThread * context_.threads() &&
      !is_memory_full()) {
    return true;
  }
  // The buffer is full, but it can drain only as the head morsel advances. So the head's task keeps
  // running as long as the sink has taken all of its batches.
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
    const std::optional<HeldBatch> batch = take_next();
    if (!batch || (rows_delivered_ == 0 && !signals.begin_delivery())) break;
    rows_delivered_ += batch->rows ? batch->rows->size() : batch->spilled.rows;
    lock.unlock();
    // The flag is set before the call, so that a resume() during the call is not overwritten.
    signals.paused = true;
    if (send(*batch)) signals.paused = false;
    lock.lock();
  }
  delivering_ = false;
  const bool moved_on = head_ != head_before || rows_delivered_ != rows_before;
  if (moved_on && std::exchange(has_parked_, false)) signals.wake();
}

bool ResultStream::send(const HeldBatch& batch) {
  if (batch.rows) return sink_.consume(batch.rows->rows());
  return sink_.consume(*context_.spill_file().read(batch.spilled, types_, context_.memory()));
}

std::optional<ResultStream::HeldBatch> ResultStream::take_next() {
  while (!morsels_.empty() && morsels_.begin()->first == head_) {
    Morsel& morsel = morsels_.begin()->second;
    if (!morsel.batches.empty()) {
      HeldBatch batch = std::move(morsel.batches.front());
      if (batch.rows) bytes_in_memory_ -= batch.rows->memory_bytes();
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
