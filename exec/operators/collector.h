#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exec/operators/builder.h"
#include "exec/operators/chunks.h"

namespace sextant::exec {

// Makes an empty list of chunks for one instance of a fragment. See Chunks for `working_bytes`.
std::shared_ptr<Chunks> make_chunks(const Builder& builder, Types types, size_t working_bytes = 0);

// Adds the steps that copy `columns` of the stream's rows into `chunks`, keeping their order.
void collect(Builder& builder, const PlanNode& node, Stream stream, Positions columns,
             std::shared_ptr<Chunks> chunks);

// Adds a step that concatenates the chunks in parallel, so that a later take_all() is cheap. It
// does nothing if the rows have spilled.
void concatenate_chunks(Builder& builder, const PlanNode& node,
                        const std::shared_ptr<Chunks>& chunks);

// Returns a source that reads the given columns of the lists' rows, in order.
std::shared_ptr<Source> read_chunks(const QueryContext& context, ChunkLists lists,
                                    Positions columns);

// Maps a hash to one of `parts` partitions within a process. It uses the low bits, because hash
// tables choose a slot by the high bits.
constexpr uint32_t part_of(uint64_t hash, uint32_t parts) {
  return static_cast<uint32_t>(((hash & 0xffff'ffff) * parts) >> 32U);
}

// Partitions rows among several lists, without keeping their order: by the hash of their keys, or
// round-robin if there are no keys. A Redistribute motion on customer_id, for example, has a list
// for each receiving segment. A spilled join has one for each partition.
class Partitioner final : public Writer {
 public:
  struct Rules {
    Positions columns;
    Positions keys;
    bool to_segments = false;  // a hash picks its list by segment_of() if set, else by part_of()

    uint64_t first_turn = 0;
  };

  Partitioner(ChunkLists lists, const Rules& rules);

  void write(const Batch& batch) override;
  void close() override;

 private:
  void send(size_t list);

  ChunkLists lists_;
  Selector columns_;
  Selector keys_;
  bool to_segments_;
  size_t chunk_bytes_;
  uint64_t turn_;
  std::vector<uint64_t> hashes_;
  std::vector<std::vector<uint32_t>> rows_;  // for each list, the batch's rows that go to it
  std::vector<std::optional<RowBuffer>> chunks_;
};

}  // namespace sextant::exec
