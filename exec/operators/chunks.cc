#include "exec/operators/chunks.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

namespace sextant::exec {

std::shared_ptr<Chunks> Chunks::new_spilled() const {
  auto chunks = std::make_shared<Chunks>(context_, types_, instances_, working_bytes_);
  chunks->spill_from_the_start();
  return chunks;
}

void Chunks::add(uint64_t sequence, RowBuffer rows) {
  if (rows.size() == 0) return;
  std::vector<Chunk*> due;
  {
    const std::scoped_lock lock(mutex_);
    in_order_ = in_order_ && (chunks_.empty() || chunks_.back().sequence <= sequence);
    rows_ += rows.size();
    bytes_ += rows.memory_bytes();
    chunks_.push_back({sequence, rows.size(), rows.memory_bytes()});
    chunks_.back().held = std::move(rows);
    spills_ = spills_ || context_.must_spill(bytes_needed(), instances_);
    while (spills_ && first_held_ < chunks_.size()) due.push_back(&chunks_[first_held_++]);
  }
  for (Chunk* chunk : due) {
    chunk->spilled = context_.spill_file().write(*chunk->held);
    chunk->held.reset();
  }
}

void Chunks::sort() {
  if (!std::exchange(in_order_, true)) std::ranges::stable_sort(chunks_, {}, &Chunk::sequence);
}

std::vector<const Chunks::Chunk*> Chunks::list() {
  sort();
  std::vector<const Chunk*> list;
  for (const Chunk& chunk : chunks_) list.push_back(&chunk);
  return list;
}

std::shared_ptr<const Batch> Chunks::read(const Chunk& chunk) const {
  if (chunk.held) return {std::shared_ptr<void>(), &chunk.held->rows()};
  return context_.spill_file().read(chunk.spilled, types_, context_.memory());
}

RowBuffer Chunks::copy(std::span<const Chunk* const> chunks) const {
  size_t rows = 0;
  for (const Chunk* chunk : chunks) rows += chunk->rows;
  RowBuffer all = new_chunk();
  all.reserve(rows);
  for (const Chunk* chunk : chunks) {
    context_.check_stopped();
    all.append(*read(*chunk));
  }
  return all;
}

Concatenation Chunks::concatenation() {
  sort();
  std::vector<RowBuffer> parts;
  parts.reserve(chunks_.size());
  for (Chunk& chunk : chunks_) parts.push_back(std::move(*chunk.held));
  return {types_, std::move(parts), context_.memory()};
}

size_t Chunks::begin_taking() {
  if (spills_ || chunks_.size() < 2 || rows_ < context_.piece_rows()) return 0;
  return taking_.emplace(concatenation()).parts();
}

RowBuffer Chunks::take_all() {
  const absl::Cleanup forget = [this] { clear(); };
  if (spills_) return copy(list());
  if (chunks_.size() == 1) return std::move(*chunks_.front().held);
  if (!taking_) {
    taking_.emplace(concatenation());
    for (size_t part = 0; part < taking_->parts(); ++part) taking_->copy(part);
  }
  return std::move(*taking_).finish();
}

void Chunks::clear() {
  for (const Chunk& chunk : chunks_) context_.spill_file().discard(chunk.spilled);
  chunks_.clear();
  taking_.reset();
  rows_ = bytes_ = first_held_ = 0;
}

}  // namespace sextant::exec
