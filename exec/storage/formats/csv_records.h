#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace arrow {
class Buffer;
namespace csv {
class BlockParser;
}
namespace io {
class InputStream;
}
}  // namespace arrow

namespace sextant {

struct CsvField {
  std::string_view text;
  bool quoted = false;
};

struct CsvBlock {
  std::vector<uint64_t> lines;  // the line number on which each record begins
  std::vector<std::vector<CsvField>> columns;
};

// Reads the records of a CSV file, which may be compressed. This class finds where each record
// ends, and Arrow splits the records into fields. Arrow cannot do both, because it reports no line
// numbers and lets a stray quote join rows silently.
class CsvRecords {
 public:
  // The first `skipped_lines` lines are skipped without being parsed.
  CsvRecords(const std::string& path, char delimiter, uint64_t skipped_lines);
  ~CsvRecords();

  // Returns the next block of rows, each of `width` fields, or nullptr at the end. The block is
  // valid until the next call. A blank line is skipped, unless the width is 1, where it is a row
  // with an empty field.
  const CsvBlock* next_rows(size_t width);
  // Returns the next record that holds more than delimiters and spaces, whatever its width.
  const CsvBlock* next_filled_record();

  double fraction_read() const;
  // The number of rows so far whose fields were all empty.
  uint64_t empty_rows() const { return empty_rows_; }

 private:
  bool has_more();
  bool take(char c);
  std::optional<char> copy_plain_run();
  bool read_record();
  bool opens_field();
  void read_quoted();
  bool is_skipped(std::optional<size_t> width);
  const CsvBlock* next(size_t limit, std::optional<size_t> width);
  void split(std::optional<size_t> width);

  char delimiter_;
  std::shared_ptr<arrow::io::InputStream> file_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  int64_t file_bytes_ = 0;
  std::shared_ptr<arrow::Buffer> chunk_;
  std::string_view rest_;  // the unread part of `chunk_`
  uint64_t line_ = 1;
  uint64_t empty_rows_ = 0;

  std::string text_;  // the text of the current block's records
  size_t record_start_ = 0;
  uint64_t record_line_ = 1;
  std::unique_ptr<arrow::csv::BlockParser> parser_;
  CsvBlock block_;
};

}  // namespace sextant
