// An extent holds one batch. For each column it has a byte that says whether validity bytes follow,
// the validity bytes if so, the fixed-width values, and the bytes of any long strings. The values
// are aligned, so that they can be used directly in the buffer that the extent is read into.

#include "exec/data/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <string>

#include "optimizer/types/error.h"

namespace sextant::exec {
namespace {

constexpr size_t aligned_for_slots(size_t bytes) {
  return (bytes + sizeof(Int128) - 1) & ~(sizeof(Int128) - 1);
}

void encode_column(const Vector& column, std::string& block) {
  const auto add = [&](const void* bytes, size_t size) {
    block.append(static_cast<const char*>(bytes), size);
  };
  block.push_back(static_cast<char>(column.may_have_nulls()));
  if (column.may_have_nulls()) add(column.validity(), column.size());
  block.resize(aligned_for_slots(block.size()));
  add(column.values<void>(), column.size() * slot_width(column.type()));
  if (column.type().representation() != Representation::String) return;
  for (const StringRef& text : std::span(column.values<StringRef>(), column.size())) {
    if (!text.is_inline()) block.append(text.view());
  }
}

Vector decode_column(DataType type, size_t rows, char* block, size_t& place) {
  const uint8_t* validity = nullptr;
  if (block[place++] != 0) {
    validity = static_cast<const uint8_t*>(static_cast<void*>(block + place));
    place += rows;
  }
  void* slots = block + aligned_for_slots(place);
  place = aligned_for_slots(place) + (rows * slot_width(type));
  if (type.representation() == Representation::String) {
    for (StringRef& text : std::span(static_cast<StringRef*>(slots), rows)) {
      if (text.is_inline()) continue;
      text = StringRef({block + place, text.size()});
      place += text.size();
    }
  }
  return Vector::flat(type, slots, validity, rows);
}

// Reads or writes the whole extent with `call`, which is pread or pwrite. Returns 0 or an errno.
int transfer_all(auto call, int descriptor, char* bytes, const SpillFile::Extent& extent) {
  for (size_t done = 0; done < extent.bytes;) {
    const ssize_t count = call(descriptor, bytes + done, extent.bytes - done,
                               static_cast<off_t>(extent.offset + done));
    if (count <= 0) return count < 0 ? errno : EIO;
    done += count;
  }
  return 0;
}

}  // namespace

SpillFile::~SpillFile() {
  if (descriptor_ >= 0) close(descriptor_);
  space_.used -= ranges_.size();
}

uint64_t SpillFile::size() {
  const std::scoped_lock lock(mutex_);
  return ranges_.size();
}

uint64_t SpillFile::allocate(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (descriptor_ < 0) {
    std::string path = space_.folder / "XXXXXX";
    descriptor_ = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
    unlink(path.c_str());
  }
  const uint64_t growth = ranges_.growth_for(bytes);
  const uint64_t used = space_.used += growth;
  if (growth > 0 && used > space_.limit) {
    space_.used -= growth;
    throw Error(ErrorCode::ResourceExhausted,
                std::format("the query is short of memory, and the server's spill limit of {} MiB "
                            "is used up; raise it, or join, group and sort fewer rows",
                            space_.limit >> 20U));
  }
  written_ += bytes;
  return ranges_.take(bytes);
}

void SpillFile::fail(int error) const {
  throw Error(ErrorCode::ResourceExhausted,
              std::format("the query is short of memory, and cannot spill to {}: {}",
                          space_.folder.string(), std::generic_category().message(error)));
}

SpillFile::Extent SpillFile::write(const RowBuffer& rows) {
  std::string block;
  block.reserve(rows.memory_bytes());
  for (const Vector& column : rows.rows().columns) encode_column(column, block);
  const Extent extent{allocate(block.size()), block.size(), rows.size()};
  if (const int error = transfer_all(pwrite, descriptor_, block.data(), extent)) fail(error);
  return extent;
}

std::shared_ptr<const Batch> SpillFile::read(const Extent& extent, std::span<const DataType> types,
                                             MemoryBudget& budget) const {
  struct Loaded {
    Reservation reservation;
    std::unique_ptr<char[]> block;
    Batch rows;
  };
  const auto loaded = std::make_shared<Loaded>(Reservation(budget, extent.bytes));
  loaded->block = std::make_unique_for_overwrite<char[]>(extent.bytes);
  if (const int error = transfer_all(pread, descriptor_, loaded->block.get(), extent)) fail(error);
  loaded->rows.size = extent.rows;
  for (size_t place = 0; const DataType type : types) {
    loaded->rows.columns.push_back(decode_column(type, extent.rows, loaded->block.get(), place));
  }
  return {loaded, &loaded->rows};
}

void SpillFile::discard(const Extent& extent) {
  if (extent.bytes == 0) return;
  const std::scoped_lock lock(mutex_);
  ranges_.give_back(extent.offset, extent.bytes);
}

}  // namespace sextant::exec
