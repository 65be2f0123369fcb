#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>

#include "exec/data/file_space.h"
#include "exec/data/row_buffer.h"

namespace sextant::exec {

// The disk that all queries may spill to.
struct SpillSpace {
  std::filesystem::path folder;
  uint64_t limit = 0;  // bytes
  std::atomic<uint64_t> used = 0;
};

// Where one query puts the rows that it has no memory for. The file is made on first use and has no
// name, so it ends with the query or the process. Threads may share it.
class SpillFile {
 public:
  struct Extent {
    uint64_t offset = 0;
    size_t bytes = 0;
    size_t rows = 0;
  };

  explicit SpillFile(SpillSpace& space) : space_(space) {}
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  // Both throw ResourceExhausted if the disk fails them, or is used up to the limit.
  Extent write(const RowBuffer& rows);
  std::shared_ptr<const Batch> read(const Extent& extent, std::span<const DataType> types,
                                    MemoryBudget& budget) const;
  // Later writes take its place. Punching holes instead can make closing the file take minutes.
  void discard(const Extent& extent);

  uint64_t bytes_written() const { return written_; }
  // What it takes on disk, and what all queries may take together.
  uint64_t size();
  uint64_t limit() const { return space_.limit; }

 private:
  uint64_t allocate(size_t bytes);
  [[noreturn]] void fail(int error) const;

  SpillSpace& space_;
  std::mutex mutex_;
  int descriptor_ = -1;
  FileSpace ranges_;
  uint64_t written_ = 0;
};

}  // namespace sextant::exec
