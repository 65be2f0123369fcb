#include "exec/storage/formats/csv_records.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <arrow/csv/parser.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>
#include <arrow/util/utf8.h>

#include <algorithm>
#include <utility>

#include "exec/storage/formats/arrow_status.h"
#include "exec/storage/formats/object_store.h"

namespace sextant {
namespace {

constexpr size_t kCsvChunkBytes = size_t{1} << 18U;
constexpr size_t kCsvBlockBytes = size_t{2} << 20U;
constexpr size_t kCsvBlockRows = 8192;
constexpr size_t kCsvBlockFields = size_t{1} << 18U;
constexpr size_t kMaxRecordBytes = size_t{32} << 20U;

[[noreturn]] void fail_at_line(uint64_t line, std::string_view cause) {
  throw Error(ErrorCode::InvalidArgument, absl::StrCat("line ", line, ": ", cause));
}

arrow::util::Codec* codec_for(std::string_view path) {
  static const auto kGzip = check(arrow::util::Codec::Create(arrow::Compression::GZIP));
  static const auto kZstd = check(arrow::util::Codec::Create(arrow::Compression::ZSTD));
  if (path.ends_with(".gz")) return kGzip.get();
  return path.ends_with(".zst") ? kZstd.get() : nullptr;
}

}  // namespace

CsvRecords::CsvRecords(const std::string& path, char delimiter, uint64_t skipped_lines)
    : delimiter_(delimiter) {
  arrow::util::InitializeUTF8();
  const auto file = open_input(path);
  file_bytes_ = check(file->GetSize());
  stream_ = file_ = file;
  if (auto* codec = codec_for(path)) {
    stream_ = check(arrow::io::CompressedInputStream::Make(codec, file_));
  }
  if (has_more()) absl::ConsumePrefix(&rest_, "\xEF\xBB\xBF");
  while (line_ <= skipped_lines) {
    const std::optional<char> stop = copy_plain_run();
    text_.clear();
    if (!stop) break;
    if (stop == '\r') take('\n');
    if (stop != '"') ++line_;
  }
}

CsvRecords::~CsvRecords() = default;

double CsvRecords::fraction_read() const {
  return static_cast<double>(check(file_->Tell())) / static_cast<double>(file_bytes_ + 1);
}

bool CsvRecords::has_more() {
  if (!rest_.empty()) return true;
  if (text_.size() > record_start_ + kMaxRecordBytes) {
    fail_at_line(record_line_, "the row is longer than 32 MiB; is a quote left open?");
  }
  chunk_ = check(stream_->Read(kCsvChunkBytes));
  rest_ = std::string_view(*chunk_);
  return !rest_.empty();
}

bool CsvRecords::take(char c) {
  if (!has_more() || rest_.front() != c) return false;
  rest_.remove_prefix(1);
  return true;
}

// Appends the input to `text_` up to the next quote or line break, and then consumes and returns
// that character. Returns nothing at the end of the file.
std::optional<char> CsvRecords::copy_plain_run() {
  while (has_more()) {
    const size_t size =
        std::ranges::find_if(rest_, [](char c) { return c == '"' || c == '\n' || c == '\r'; }) -
        rest_.begin();
    text_.append(rest_, 0, size);
    rest_.remove_prefix(size);
    if (rest_.empty()) continue;
    const char stop = rest_.front();
    rest_.remove_prefix(1);
    return stop;
  }
  return std::nullopt;
}

// Whether the quote that was just read opens a quoted field, which it does if only spaces precede
// it in the field. If so, those spaces are dropped.
bool CsvRecords::opens_field() {
  size_t end = text_.size();
  while (end > record_start_ && text_[end - 1] == ' ' && delimiter_ != ' ') --end;
  if (end > record_start_ && text_[end - 1] != delimiter_) return false;
  text_.resize(end);
  return true;
}

void CsvRecords::read_quoted() {
  const uint64_t opening_line = line_;
  text_ += '"';
  while (true) {
    const std::optional<char> stop = copy_plain_run();
    if (!stop) fail_at_line(opening_line, "a quote is opened and never closed");
    text_ += *stop;
    if (stop != '"') {
      if (stop == '\r' && take('\n')) text_ += '\n';
      ++line_;
    } else if (take('"')) {
      text_ += '"';
    } else {
      break;
    }
  }
  while (delimiter_ != ' ' && take(' ')) {
  }
  if (!has_more()) return;
  if (const char c = rest_.front(); c != delimiter_ && c != '\n' && c != '\r') {
    fail_at_line(opening_line,
                 "text follows the closing quote of a field; a quote inside one is written twice");
  }
}

bool CsvRecords::read_record() {
  record_start_ = text_.size();
  record_line_ = line_;
  if (!has_more()) return false;
  std::optional<char> stop;
  while ((stop = copy_plain_run()) == '"') {
    if (opens_field()) {
      read_quoted();
    } else {
      text_ += '"';
    }
  }
  if (stop == '\r') take('\n');
  ++line_;
  const std::string_view record = std::string_view(text_).substr(record_start_);
  if (!arrow::util::ValidateUTF8(record)) {
    fail_at_line(record_line_, "this is not UTF-8 text; save the file as CSV in UTF-8");
  }
  if (record.contains('\0')) {
    fail_at_line(record_line_,
                 "it holds a NUL byte; remove that, or save the file as CSV in UTF-8");
  }
  return true;
}

bool CsvRecords::is_skipped(std::optional<size_t> width) {
  const std::string_view record = std::string_view(text_).substr(record_start_);
  const auto is_filler = [&](char c) { return c == delimiter_ || c == ' ' || c == '\t'; };
  if (!std::ranges::all_of(record, is_filler)) return false;
  if (!width) return true;
  const auto fields = static_cast<size_t>(std::ranges::count(record, delimiter_)) + 1;
  if (fields != width) return fields == 1 || delimiter_ == ' ';
  // Only a row of bare delimiters counts as empty, since a field of spaces is not NULL in a text
  // column.
  if (record.size() < fields) ++empty_rows_;
  return false;
}

void CsvRecords::split(std::optional<size_t> width) {
  std::optional<arrow::csv::InvalidRow> ragged;
  auto options = arrow::csv::ParseOptions::Defaults();
  options.delimiter = delimiter_;
  options.newlines_in_values = true;
  options.ignore_empty_lines = false;
  options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
    ragged.emplace(row);
    return arrow::csv::InvalidRowResult::Error;
  };
  parser_ = std::make_unique<arrow::csv::BlockParser>(
      options, width ? static_cast<int32_t>(*width) : -1, /*first_row=*/0,
      static_cast<int32_t>(block_.lines.size()));
  uint32_t parsed_bytes = 0;
  const arrow::Status status = parser_->Parse(text_, &parsed_bytes);
  if (ragged) {
    fail_at_line(block_.lines[ragged->number],
                 absl::StrCat("the row has ", ragged->actual_columns, " fields, not ",
                              ragged->expected_columns,
                              "; quote any field that holds the delimiter, or set --delimiter"));
  }
  check(status);
  if (std::cmp_greater(parser_->num_cols(), kCsvBlockFields)) {
    fail_at_line(block_.lines.front(),
                 absl::StrCat("the row has over ", kCsvBlockFields, " fields; set --delimiter"));
  }
  block_.columns.resize(parser_->num_cols());
  for (int32_t i = 0; i < parser_->num_cols(); ++i) {
    std::vector<CsvField>& fields = block_.columns[i];
    fields.clear();
    check(parser_->VisitColumn(i, [&](const void* bytes, uint32_t size, bool quoted) {
      fields.push_back({{static_cast<const char*>(bytes), size}, quoted});
      return arrow::Status::OK();
    }));
  }
}

const CsvBlock* CsvRecords::next(size_t limit, std::optional<size_t> width) {
  text_.clear();
  block_.lines.clear();
  while (block_.lines.size() < limit && text_.size() < kCsvBlockBytes && read_record()) {
    if (is_skipped(width)) {
      text_.resize(record_start_);
      continue;
    }
    text_ += '\n';
    block_.lines.push_back(record_line_);
  }
  if (block_.lines.empty()) return nullptr;
  split(width);
  return &block_;
}

const CsvBlock* CsvRecords::next_rows(size_t width) {
  return next(std::clamp<size_t>(kCsvBlockFields / width, 1, kCsvBlockRows), width);
}

const CsvBlock* CsvRecords::next_filled_record() { return next(1, std::nullopt); }

}  // namespace sextant
