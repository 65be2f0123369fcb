#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "exec/data/batch_views.h"
#include "exec/pipeline/result_sink.h"
#include "exec/pipeline/step.h"

namespace sextant::exec {

// Delivers rows to the sink in the order of their morsels, although threads finish morsels in any
// order. It buffers a bounded number of batches that are ahead of their turn, or that the sink is
// not ready for. When the buffer is full, the tasks that produce them are parked.
//
// A query that has sent a row cannot be restarted to free memory for another. So a large query that
// has others beside it withholds its rows until it has them all, on disk if they are many.
class ResultStream {
 public:
  ResultStream(QueryContext& context, ResultSink& sink);

  // `columns` are the positions of the result's columns in the writer's batches.
  std::unique_ptr<Writer> make_writer(Positions columns);
  // The query's last step: it ends when the sink has taken every row.
  std::unique_ptr<Step> make_flush_step();

  uint64_t rows_delivered() const { return rows_delivered_; }

 private:
  class MorselWriter;
  class FlushStep;

  enum class Phase : uint8_t { NoRowsYet, Withholding, Delivering };

  struct HeldBatch {
    std::optional<RowBuffer> rows;  // absent if the rows are on disk, at `spilled`
    SpillFile::Extent spilled;
  };
  struct Morsel {
    std::deque<HeldBatch> batches;
    bool complete = false;
  };

  void add(uint64_t sequence, std::optional<RowBuffer> batch, bool completes);
  bool has_room_for(uint64_t sequence);
  bool flush();
  void deliver(std::unique_lock<std::mutex>& lock);
  bool send(const HeldBatch& batch);
  std::optional<HeldBatch> take_next();
  void withhold_on_disk(HeldBatch& batch, std::unique_lock<std::mutex>& lock);
  bool is_memory_full() const;

  QueryContext& context_;
  ResultSink& sink_;
  Types types_;
  std::mutex mutex_;
  std::map<uint64_t, Morsel> morsels_;
  uint64_t head_ = 0;  // the sequence number of the morsel to deliver next
  size_t batches_held_ = 0;
  size_t bytes_in_memory_ = 0;
  uint64_t bytes_on_disk_ = 0;
  Phase phase_ = Phase::NoRowsYet;
  bool delivering_ = false;
  bool has_parked_ = false;
  uint64_t rows_delivered_ = 0;
};

}  // namespace sextant::exec
