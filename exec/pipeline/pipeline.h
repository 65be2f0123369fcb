#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "optimizer/types/vector.h"

// A pipeline carries batches from a source through operators to a writer. Each thread that runs it
// has its own reader, operators and writer, and takes one morsel of the source at a time.
//
// A batch is a view that stays valid until its producer is called again. An empty batch does not
// mean the end: a producer returns one during long work, so that its task can yield or be
// cancelled.

namespace sextant::exec {

class Reader {
 public:
  virtual ~Reader() = default;

  virtual void open(size_t morsel) = 0;
  // Returns the next batch, or null at the end of the morsel.
  virtual const Batch* next() = 0;
};

class Source {
 public:
  virtual ~Source() = default;

  // Asks the source not to split a group between morsels, as a streaming aggregation requires. A
  // group is the rows that are equal in the first column of the source's order. Returns false if
  // the source cannot promise that.
  virtual bool cut_between_groups() { return false; }
  // Called once, when the source's input is ready. Returns the number of morsels. Reading them in
  // order of number gives the rows in order.
  virtual size_t prepare() = 0;
  virtual std::unique_ptr<Reader> make_reader() = 0;
};

class Operator {
 public:
  virtual ~Operator() = default;

  // Takes the next input batch. It is never empty, and stays valid until next() returns null.
  virtual void push(const Batch& batch) = 0;
  // Returns the next output batch, or null when the operator needs more input.
  virtual const Batch* next() = 0;
  // Called at the end of a morsel. After it, next() returns any rows that the operator held back.
  virtual void end_morsel() {}
  // Whether the operator will emit nothing more on any thread, whatever its input, as when a LIMIT
  // has been reached. The pipeline then stops reading.
  virtual bool satisfied() const { return false; }
  // After the thread's last morsel, unless the query has failed.
  virtual void close() {}
};

// An operator that emits exactly one batch for each input batch, such as a filter or a projection.
class Transform : public Operator {
 public:
  void push(const Batch& batch) final { output_ = &transform(batch); }
  const Batch* next() final { return std::exchange(output_, nullptr); }

 private:
  virtual const Batch& transform(const Batch& batch) = 0;

  const Batch* output_ = nullptr;
};

class Writer {
 public:
  virtual ~Writer() = default;

  // Sequence numbers count from 0 without gaps, in the order of the rows.
  virtual void begin_morsel(uint64_t /*sequence*/) {}
  virtual void write(const Batch& batch) = 0;
  virtual void end_morsel() {}
  // After the thread's last morsel, unless the query has failed.
  virtual void close() {}
  // Backpressure: if this returns false, the task is parked until the query is woken.
  virtual bool has_room() { return true; }
};

struct Stage {
  uint32_t node = 0;
  // False for a helper stage, such as one that computes join keys. Its time is charged to the node,
  // but its rows are not counted as the node's output.
  bool gives_node_rows = true;
  std::function<std::unique_ptr<Operator>()> make;
};

enum class Morsels : uint8_t {
  Parallel,
  FirstAlone,  // the first morsel ends before others begin, since a LIMIT may need no more
  InOrder,     // one thread takes all the morsels, in order
  AsOne,       // like InOrder, but the operators see them as a single morsel
};

class Step;

// A pipeline that has no writer yet.
struct Pipeline {
  uint32_t source_node = 0;
  std::shared_ptr<Source> source;
  std::vector<Stage> stages;
  Morsels morsels = Morsels::Parallel;
  // If set, it is called just before the pipeline runs, and the steps that it returns run first.
  std::function<std::vector<std::unique_ptr<Step>>()> preparations;
};

struct Sink {
  uint32_t node = 0;
  std::function<std::unique_ptr<Writer>()> make;
};

}  // namespace sextant::exec
