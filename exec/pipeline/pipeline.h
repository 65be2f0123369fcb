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
// A batch is a view that is good until whatever gave it is called again. One without rows says only
// that there is more to come, so that long work can be interrupted.

namespace sextant::exec {

class Reader {
 public:
  virtual ~Reader() = default;

  virtual void open(size_t morsel) = 0;
  // Null at the end of the morsel.
  virtual const Batch* next() = 0;
};

class Source {
 public:
  virtual ~Source() = default;

  // Asks that rows which agree on the leading column of their order stay in one morsel. False if
  // the source cannot promise that.
  virtual bool cut_between_groups() { return false; }
  // Called once, when all that the source reads is ready. Gives the count of morsels, whose order
  // is that of the rows.
  virtual size_t prepare() = 0;
  virtual std::unique_ptr<Reader> make_reader() = 0;
};

class Operator {
 public:
  virtual ~Operator() = default;

  // Takes a batch with rows, which stays good until next() gives null.
  virtual void push(const Batch& batch) = 0;
  // Null when it needs more input.
  virtual const Batch* next() = 0;
  // Lets next() give the rows that were held back.
  virtual void end_morsel() {}
  // Whether no further input, on any thread, could give output.
  virtual bool satisfied() const { return false; }
  // After the thread's last morsel, unless the query has failed.
  virtual void close() {}
};

// An operator that gives one batch for each.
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
  // If not, the task is parked until the query is woken.
  virtual bool has_room() { return true; }
};

struct Stage {
  uint32_t node = 0;
  bool gives_node_rows = true;  // or else it only prepares them for the node
  std::function<std::unique_ptr<Operator>()> make;
};

enum class Morsels : uint8_t {
  Parallel,
  FirstAlone,  // the first is done before any other begins: it may well be the only one needed
  InOrder,     // one thread takes them all
  AsOne,       // and operators see no end between them
};

class Step;

// A pipeline that has no writer yet.
struct Pipeline {
  uint32_t source_node = 0;
  std::shared_ptr<Source> source;
  std::vector<Stage> stages;
  Morsels morsels = Morsels::Parallel;
  // If set, it is called when the pipeline's turn has come, and its steps run first.
  std::function<std::vector<std::unique_ptr<Step>>()> preparations;
};

struct Sink {
  uint32_t node = 0;
  std::function<std::unique_ptr<Writer>()> make;
};

}  // namespace sextant::exec
