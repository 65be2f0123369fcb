#include "exec/operators/parts.h"

#include <algorithm>
#include <cmath>

namespace sextant::exec {
namespace {

class PartSource final : public Source {
 public:
  using Open = std::function<std::shared_ptr<Source>(size_t)>;

  PartSource(size_t count, Open open) : count_(count), open_(std::move(open)) {}

  size_t prepare() override { return count_; }
  std::unique_ptr<Reader> make_reader() override { return std::make_unique<OnePart>(open_); }

 private:
  class OnePart final : public Reader {
   public:
    explicit OnePart(const Open& open) : open_(open) {}

    void open(size_t part) override {
      rows_.reset();
      rows_.emplace(open_(part));
    }
    const Batch* next() override { return rows_->next(); }

   private:
    const Open& open_;
    std::optional<WholeReader> rows_;
  };

  size_t count_;
  Open open_;
};

}  // namespace

uint32_t count_parts(const QueryContext& context, const Chunks& rows, size_t other_bytes) {
  constexpr size_t kMostParts = 1024;
  constexpr size_t kLeastShare = size_t{1} << 20U;
  const size_t bytes = rows.bytes_needed() + other_bytes;
  // With more parts than this, their write buffers together take more memory than a whole part.
  const auto most_useful = static_cast<size_t>(std::sqrt(bytes / (2 * Chunks::kLeastChunkBytes)));
  const size_t wanted =
      std::min({bytes / context.part_bytes(), most_useful,
                (rows.rows() / context.batch_rows()) + (other_bytes / kLeastShare), kMostParts});
  return static_cast<uint32_t>(std::max<size_t>({wanted + 1, context.threads(), 2}));
}

ChunkLists make_parts(const Chunks& rows, uint32_t count) {
  ChunkLists parts;
  while (parts.size() < count) parts.push_back(rows.new_spilled());
  return parts;
}

void partition_rows(Builder& builder, const PlanNode& node, const std::shared_ptr<Chunks>& rows,
                    Positions keys, const ChunkLists& parts) {
  const QueryContext& context = builder.context();
  const Positions all = first_positions(rows->width());
  builder.drain({{Pipeline{0, read_chunks(context, {rows}, all)}}},
                {node.id, [parts, rules = Partitioner::Rules{all, std::move(keys)}] {
                   return std::make_unique<Partitioner>(parts, rules);
                 }});
}

std::shared_ptr<Source> part_by_part(size_t count,
                                     std::function<std::shared_ptr<Source>(size_t part)> open) {
  return std::make_shared<PartSource>(count, std::move(open));
}

const Batch* WholeReader::next() {
  const Batch* batch = reader_ ? reader_->next() : nullptr;
  while (batch == nullptr && opened_ < morsels_) {
    if (!reader_) reader_ = source_->make_reader();
    reader_->open(opened_++);
    batch = reader_->next();
  }
  return batch;
}

}  // namespace sextant::exec
