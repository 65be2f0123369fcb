#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "exec/storage/formats/input_paths.h"
#include "statsstore/ledger/ledger.h"

// A location may have far more files than a table may have parts. So its files are put in order of
// age, and each part summarises a run of them. The part is named after the first, and its stamp
// holds their number and a hash of their names, sizes and times. Nothing more needs storing: a run
// is unchanged if as many files from its first on still have that hash. New files come last, and
// old ones are usually removed together, so a change touches few runs.

namespace sextant::server {

struct FileRun {
  size_t first = 0;
  size_t count = 0;
  const PartEntry* stored = nullptr;  // the part that has its first `stored_count` files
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

  // Covers all the files, with as many of the stored parts as still hold. They outlive the result.
  std::vector<FileRun> cut(std::span<const PartEntry> stored) const;

 private:
  std::vector<ListedFile> files_;
  std::string root_;
  std::string method_;
};

}  // namespace sextant::server
