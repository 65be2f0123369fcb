#include "exec/operators/collector.h"

#include <algorithm>
#include <optional>

namespace sextant::exec {
namespace {

class ChunkWriter final : public Writer {
 public:
  ChunkWriter(Chunks& chunks, Positions columns) : chunks_(chunks), selector_(std::move(columns)) {}

  void begin_morsel(uint64_t sequence) override { sequence_ = sequence; }
  void write(const Batch& batch) override {
    if (!chunk_) chunk_ = chunks_.new_chunk();
    chunk_->append(selector_.pick(batch));
    if (chunk_->size() >= Chunks::kChunkRows) end_morsel();
  }
  void end_morsel() override {
    if (chunk_) chunks_.add(sequence_, std::move(*chunk_));
    chunk_.reset();
  }

 private:
  Chunks& chunks_;
  Selector selector_;
  uint64_t sequence_ = 0;
  std::optional<RowBuffer> chunk_;
};

}  // namespace

void Chunks::add(uint64_t sequence, RowBuffer chunk) {
  const std::scoped_lock lock(mutex_);
  in_order_ = in_order_ && (chunks_.empty() || chunks_.back().first <= sequence);
  chunks_.emplace_back(sequence, std::move(chunk));
}

std::vector<const RowBuffer*> Chunks::list() {
  if (!std::exchange(in_order_, true)) {
    std::ranges::stable_sort(chunks_, {}, &std::pair<uint64_t, RowBuffer>::first);
  }
  std::vector<const RowBuffer*> list;
  for (const auto& [sequence, chunk] : chunks_) list.push_back(&chunk);
  return list;
}

RowBuffer Chunks::copy_all() {
  RowBuffer all = new_chunk();
  for (const RowBuffer* chunk : list()) all.append(chunk->rows());
  return all;
}

RowBuffer Chunks::take_all() {
  std::vector<RowBuffer> parts;
  parts.reserve(list().size());
  for (auto& [sequence, chunk] : chunks_) parts.push_back(std::move(chunk));
  chunks_.clear();
  return RowBuffer::concatenate(types_, std::move(parts), budget_);
}

void collect(Builder& builder, const PlanNode& node, Stream stream, Positions columns,
             std::shared_ptr<Chunks> chunks) {
  builder.drain(std::move(stream),
                {node.id, [chunks = std::move(chunks), columns = std::move(columns)] {
                   return std::make_unique<ChunkWriter>(*chunks, columns);
                 }});
}

}  // namespace sextant::exec
