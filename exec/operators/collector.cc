#include "exec/operators/collector.h"

#include <algorithm>

#include "exec/operators/range_source.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

// Returns the size at which a chunk is handed over. A thread fills `open_chunks` of them at once,
// and together they should take at most half of its memory allowance, part_bytes().
size_t chunk_bytes(const QueryContext& context, size_t open_chunks) {
  constexpr size_t kMost = size_t{4} << 20U;
  return std::clamp(context.part_bytes() / (2 * open_chunks), Chunks::kLeastChunkBytes, kMost);
}

class ChunkWriter final : public Writer {
 public:
  ChunkWriter(Chunks& chunks, Positions columns)
      : chunks_(chunks),
        selector_(std::move(columns)),
        chunk_bytes_(chunk_bytes(chunks.context(), 1)) {}

  void begin_morsel(uint64_t sequence) override { sequence_ = sequence; }

  void write(const Batch& batch) override {
    if (!chunk_) chunk_ = chunks_.new_chunk();
    chunk_->append(selector_.pick(batch));
    if (chunk_->size() >= Chunks::kChunkRows || chunk_->memory_bytes() >= chunk_bytes_)
      end_morsel();
  }

  void end_morsel() override {
    if (chunk_) chunks_.add(sequence_, std::move(*chunk_));
    chunk_.reset();
  }

 private:
  Chunks& chunks_;
  Selector selector_;
  size_t chunk_bytes_;
  uint64_t sequence_ = 0;
  std::optional<RowBuffer> chunk_;
};

class ChunkSource final : public RangeSource {
 public:
  ChunkSource(const QueryContext& context, ChunkLists lists, Positions columns)
      : RangeSource(context), lists_(std::move(lists)), columns_(std::move(columns)) {}

 private:
  std::vector<uint64_t> measure_parts() override {
    std::vector<uint64_t> sizes;
    for (const auto& list : lists_) {
      for (const Chunks::Chunk* chunk : list->list()) {
        chunks_.emplace_back(list.get(), chunk);
        sizes.push_back(chunk->rows);
      }
    }
    return sizes;
  }

  Produce make_producer() override {
    return [this, selector = Selector(columns_), rows = std::shared_ptr<const Batch>(),
            last = SIZE_MAX](size_t chunk, uint64_t first, size_t count) mutable -> const Batch& {
      if (std::exchange(last, chunk) != chunk) {
        rows = chunks_[chunk].first->read(*chunks_[chunk].second);
      }
      return selector.slice(rows->columns, first, count);
    };
  }

  ChunkLists lists_;
  Positions columns_;
  std::vector<std::pair<const Chunks*, const Chunks::Chunk*>> chunks_;
};

}  // namespace

std::shared_ptr<Chunks> make_chunks(const Builder& builder, Types types, size_t working_bytes) {
  return std::make_shared<Chunks>(builder.context(), std::move(types), builder.instances(),
                                  working_bytes);
}

void collect(Builder& builder, const PlanNode& node, Stream stream, Positions columns,
             std::shared_ptr<Chunks> chunks) {
  builder.drain(std::move(stream),
                {node.id, [chunks = std::move(chunks), columns = std::move(columns)] {
                   return std::make_unique<ChunkWriter>(*chunks, columns);
                 }});
}

void concatenate_chunks(Builder& builder, const PlanNode& node,
                        const std::shared_ptr<Chunks>& chunks) {
  builder.add_work(
      node, [chunks] { return chunks->begin_taking(); },
      [chunks](size_t piece) { chunks->copy_piece(piece); });
}

std::shared_ptr<Source> read_chunks(const QueryContext& context, ChunkLists lists,
                                    Positions columns) {
  return std::make_shared<ChunkSource>(context, std::move(lists), std::move(columns));
}

Partitioner::Partitioner(ChunkLists lists, const Rules& rules)
    : lists_(std::move(lists)),
      columns_(rules.columns),
      keys_(rules.keys),
      to_segments_(rules.to_segments),
      chunk_bytes_(chunk_bytes(lists_.front()->context(), lists_.size())),
      turn_(rules.first_turn),
      rows_(lists_.size()),
      chunks_(lists_.size()) {}

void Partitioner::write(const Batch& batch) {
  const auto count = static_cast<uint32_t>(lists_.size());
  uint64_t* hashes = room_for(hashes_, batch.size);
  const bool hashed = keys_.width() > 0;
  if (hashed) hash_columns(keys_.pick(batch).columns, batch.size, hashes);
  for (uint32_t row = 0; row < batch.size; ++row) {
    const size_t list = !hashed        ? turn_++ % count
                        : to_segments_ ? segment_of(hashes[row], count)
                                       : part_of(hashes[row], count);
    rows_[list].push_back(row);
  }
  const Batch& sent = columns_.pick(batch);
  for (size_t list = 0; list < count; ++list) {
    if (rows_[list].empty()) continue;
    std::optional<RowBuffer>& chunk = chunks_[list];
    if (!chunk) chunk = lists_[list]->new_chunk();
    chunk->append(sent.columns, Selection(rows_[list]));
    rows_[list].clear();
    if (chunk->size() >= Chunks::kChunkRows || chunk->memory_bytes() >= chunk_bytes_) send(list);
  }
}

void Partitioner::close() {
  for (size_t list = 0; list < chunks_.size(); ++list) send(list);
}

void Partitioner::send(size_t list) {
  std::optional<RowBuffer>& chunk = chunks_[list];
  if (chunk) lists_[list]->add(0, std::move(*chunk));
  chunk.reset();
}

}  // namespace sextant::exec
