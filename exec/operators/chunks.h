#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "exec/data/concatenation.h"
#include "exec/pipeline/query_context.h"

namespace sextant::exec {

// Materialized rows: threads append them in chunks, and they are read once all writers have
// finished. The input of a sort, for example, is collected here, and a sequence number on each
// chunk restores the order of the input. If the rows outgrow the memory that the query can spare,
// all of them move to its spill file.
class Chunks {
 public:
  // Writers end a chunk at this many rows, so that it stays in the CPU's cache while it grows.
  static constexpr size_t kChunkRows = size_t{1} << 15U;
  // The lowest size limit that writers give a chunk. Smaller chunks are not worth a write to disk.
  static constexpr size_t kLeastChunkBytes = size_t{16} << 10U;

  struct Chunk {
    uint64_t sequence = 0;
    size_t rows = 0;
    size_t bytes = 0;
    std::optional<RowBuffer> held;
    SpillFile::Extent spilled;
  };

  // `instances` is the number of lists like this one that are held at once. `working_bytes` is the
  // memory that the reader will need for each row, in addition to the row itself.
  Chunks(const QueryContext& context, Types types, uint32_t instances, size_t working_bytes = 0)
      : context_(context),
        types_(std::move(types)),
        instances_(instances),
        working_bytes_(working_bytes) {}
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;
  ~Chunks() { clear(); }

  // An empty list for the same kind of rows, which spills them from the start.
  std::shared_ptr<Chunks> new_spilled() const;
  void spill_from_the_start() { spills_ = true; }

  RowBuffer new_chunk() const { return {types_, context_.memory()}; }
  void add(uint64_t sequence, RowBuffer rows);

  const QueryContext& context() const { return context_; }
  size_t width() const { return types_.size(); }
  size_t rows() const { return rows_; }
  bool has_spilled() const { return spills_ && rows_ > 0; }
  // The memory needed to hold the rows and work on them.
  size_t bytes_needed() const { return bytes_ + (rows_ * working_bytes_); }
  size_t bytes_needed(const Chunk& chunk) const {
    return chunk.bytes + (chunk.rows * working_bytes_);
  }

  // list() and take_all() return the rows in order of their chunks' sequence numbers.
  std::vector<const Chunk*> list();
  RowBuffer take_all();
  // Returns the chunk's rows as flat vectors, which are valid while the chunk is in this list.
  std::shared_ptr<const Batch> read(const Chunk& chunk) const;
  RowBuffer copy(std::span<const Chunk* const> chunks) const;
  void clear();

  // Prepares to do the copying of take_all() in parallel; nothing else may read the rows after
  // this. Returns the number of pieces to copy, which is 0 if there are too few rows to divide.
  size_t begin_taking();
  void copy_piece(size_t piece) { taking_->copy(piece); }

 private:
  void sort();
  Concatenation concatenation();

  const QueryContext& context_;
  Types types_;
  uint32_t instances_;
  size_t working_bytes_;
  std::mutex mutex_;
  std::deque<Chunk> chunks_;
  std::optional<Concatenation> taking_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  size_t first_held_ = 0;
  bool in_order_ = true;
  bool spills_ = false;
};

using ChunkLists = std::vector<std::shared_ptr<Chunks>>;

}  // namespace sextant::exec
