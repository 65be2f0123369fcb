#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "exec/storage/formats/input_paths.h"
#include "statsstore/ledger/ledger.h"

// A location may have far more files than a table may have parts (see ledger.h). So the files are
// sorted by modification time, and each part summarises a run of consecutive files: 10,240 files
// make 1,024 runs of 10.
//
// A part is named after its first file. Its stamp holds the number of its files, and a hash of
// their names, sizes and times. Nothing more needs storing: a run is unchanged if that many files,
// starting at the named one, still have that hash. New files come last, and old ones are usually
// removed together, so a change touches few runs.

namespace sextant::server {

struct FileRun {
  size_t first = 0;
  size_t count = 0;
  const PartEntry* stored = nullptr;  // the part that covers the first `stored_count` files, if any
  size_t stored_count = 0;

  bool is_stored() const { return stored_count == count; }
};

class FileRuns {
 public:
  // `root` is the path that was listed. A stamp also changes with `method`, which says what is
  // collected from the files.
  FileRuns(std::vector<ListedFile> files, std::string root, std::string method);

  std::span<const ListedFile> files() const { return files_; }
  std::span<const ListedFile> unread_files(const FileRun& run) const;
  std::string name_of(const ListedFile& file) const;
  std::string stamp_of(size_t first, size_t count) const;

  // Divides all the files into runs, reusing the stored parts whose files are unchanged. The result
  // points into `stored`, which must outlive it.
  std::vector<FileRun> cut(std::span<const PartEntry> stored) const;

 private:
  std::vector<ListedFile> files_;
  std::string root_;
  std::string method_;
};

}  // namespace sextant::server
