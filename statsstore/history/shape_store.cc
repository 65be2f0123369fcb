#include "statsstore/history/shape_store.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>

#include "sextant/store/v1/history.pb.h"

namespace sextant {
namespace {

constexpr std::string_view kShapePrefix = "shape/";
constexpr size_t kBytesBesideRecord = 128;  // the overhead of both B-trees and the allocator

std::string key_of_shape(uint64_t id) {
  return absl::StrCat(kShapePrefix, absl::Hex(id, absl::kZeroPad16));
}

}  // namespace

ShapeStore::ShapeStore(HistoryFile& file, size_t most_bytes)
    : file_(file), most_bytes_(most_bytes) {
  Changes changes;
  store::v1::Shape shape;
  file_.scan(kShapePrefix, [&](std::string_view key, std::string_view record) {
    uint64_t id = 0;
    if (absl::SimpleHexAtoi(key.substr(kShapePrefix.size()), &id) && shape.ParseFromString(record))
      put(id, shape, std::string(record));
    make_room(changes);
  });
  if (!changes.empty()) file_.write(changes);
}

void ShapeStore::put(uint64_t id, const store::v1::Shape& shape, std::string record) {
  erase(id);
  bytes_ += record.size() + kBytesBesideRecord;
  entries_[id] = {std::move(record), shape.last_used(), static_cast<float>(shape.used_seconds()),
                  static_cast<float>(shape.saved_seconds() + shape.estimated_saving_seconds())};
  if (!shape.has_pinned()) unpinned_by_age_.emplace(shape.last_used(), id);
}

bool ShapeStore::erase(uint64_t id) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return false;
  bytes_ -= found->second.record.size() + kBytesBesideRecord;
  unpinned_by_age_.erase({found->second.last_used, id});
  entries_.erase(found);
  return true;
}

void ShapeStore::make_room(Changes& changes) {
  while (bytes_ > most_bytes_ && !unpinned_by_age_.empty()) {
    const uint64_t oldest = unpinned_by_age_.begin()->second;
    erase(oldest);
    changes.push_back({key_of_shape(oldest)});
  }
}

bool ShapeStore::read(uint64_t id, store::v1::Shape& shape) const {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return false;
  const std::string record = found->second.record;
  lock.unlock();
  return shape.ParseFromString(record);
}

void ShapeStore::change(uint64_t id, absl::FunctionRef<void(store::v1::Shape&)> edit) {
  const std::scoped_lock writing(writer_);
  store::v1::Shape shape;
  read(id, shape);
  edit(shape);
  const std::string record = shape.SerializeAsString();
  Changes changes{{key_of_shape(id), record}};
  {
    const std::scoped_lock lock(mutex_);
    put(id, shape, record);
    make_room(changes);
  }
  file_.write(changes);
}

size_t ShapeStore::forget(std::span<const uint64_t> ids) {
  const std::scoped_lock writing(writer_);
  Changes changes;
  for (const uint64_t id : ids) {
    const std::scoped_lock lock(mutex_);
    if (erase(id)) changes.push_back({key_of_shape(id)});
  }
  file_.write(changes);
  return changes.size();
}

std::vector<uint64_t> ShapeStore::ids_between(uint64_t least, uint64_t greatest,
                                              size_t limit) const {
  std::vector<uint64_t> ids;
  const std::scoped_lock lock(mutex_);
  for (auto entry = entries_.lower_bound(least);
       entry != entries_.end() && entry->first <= greatest && ids.size() < limit; ++entry) {
    ids.push_back(entry->first);
  }
  return ids;
}

std::vector<uint64_t> ShapeStore::top(size_t limit, bool by_time_saved) const {
  std::vector<std::pair<float, uint64_t>> ranked;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, entry] : entries_)
      ranked.emplace_back(by_time_saved ? entry.saved_seconds : entry.used_seconds, id);
  }
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(limit, ranked.size()));
  std::ranges::partial_sort(ranked, end, std::greater());
  return std::ranges::subrange(ranked.begin(), end) | std::views::values |
         std::ranges::to<std::vector>();
}

ShapeStore::Size ShapeStore::size() const {
  const std::scoped_lock lock(mutex_);
  return {entries_.size(), bytes_};
}

}  // namespace sextant
