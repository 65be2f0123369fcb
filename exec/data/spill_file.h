#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>

#include "exec/data/file_space.h"
#include "exec/data/row_buffer.h"

namespace sextant::exec {

// The disk space that all queries share for spilling.
struct SpillSpace {
  std::filesystem::path folder;
  uint64_t limit = 0;  // bytes
  std::atomic<uint64_t> used = 0;
};

// The temporary file to which one query writes rows that do not fit in memory. It is created on
// first use and unlinked at once, so it disappears with the query or the process. Threads may share
// it.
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

  // Both throw ResourceExhausted on an I/O error, and write() also if the spill limit is exceeded.
  Extent write(const RowBuffer& rows);
  std::shared_ptr<const Batch> read(const Extent& extent, std::span<const DataType> types,
                                    MemoryBudget& budget) const;
  // Frees the extent for later writes to reuse. It does not punch a hole in the file, since holes
  // can make closing the file take minutes.
  void discard(const Extent& extent);

  uint64_t bytes_written() const { return written_; }
  // size() is the bytes that this file takes on disk. limit() is for all queries' files together.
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
