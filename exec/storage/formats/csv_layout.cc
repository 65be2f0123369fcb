#include "exec/storage/formats/csv_layout.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <exception>
#include <map>

#include "exec/storage/formats/csv_records.h"
#include "exec/storage/formats/spellings.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

constexpr size_t kSampleRows = 200;

struct SampleRow {
  uint64_t line = 0;
  std::vector<std::string> cells;  // trimmed
  bool padded = false;

  size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
  // Up to the last cell that is filled.
  size_t reach() const {
    size_t end = cells.size();
    while (end > 0 && cells[end - 1].empty()) --end;
    return end;
  }
};

// The first rows, as one delimiter cuts them.
struct Sample {
  char delimiter = ',';
  std::vector<SampleRow> rows;
  std::exception_ptr failure;  // of the row after them
  size_t width = 0;            // the commonest
  size_t regular_rows = 0;     // those of that width
  size_t reach = 0;            // the furthest among them

  size_t score() const { return width > 1 ? regular_rows : 0; }
};

SampleRow sample_row(const CsvBlock& block) {
  SampleRow row{.line = block.lines.front(), .padded = block.columns.size() > 1};
  for (const std::vector<CsvField>& column : block.columns) {
    const CsvField field = column.front();
    if (!row.cells.empty() && !field.quoted && !field.text.starts_with(' ')) row.padded = false;
    row.cells.emplace_back(absl::StripAsciiWhitespace(field.text));
  }
  row.padded &= std::ranges::any_of(block.columns, [](const auto& column) {
    return !column.front().quoted && column.front().text.starts_with(' ');
  });
  return row;
}

Sample take_sample(const std::string& path, char delimiter, uint64_t skipped_lines) {
  Sample sample{.delimiter = delimiter};
  CsvRecords records(path, delimiter, skipped_lines);
  try {
    while (sample.rows.size() < kSampleRows) {
      const CsvBlock* block = records.next(1, std::nullopt);
      if (block == nullptr) break;
      sample.rows.push_back(sample_row(*block));
    }
  } catch (const Error&) {
    sample.failure = std::current_exception();
  }
  std::map<size_t, size_t> rows_by_width;
  for (const SampleRow& row : sample.rows) ++rows_by_width[row.cells.size()];
  for (const auto [width, rows] : rows_by_width) {
    if (rows < sample.regular_rows) continue;
    sample.width = width;
    sample.regular_rows = rows;
  }
  for (const SampleRow& row : sample.rows) {
    if (row.cells.size() == sample.width) sample.reach = std::max(sample.reach, row.reach());
  }
  return sample;
}

// Excel reads the delimiter from a first line such as "sep=;".
std::optional<char> declared_delimiter(const std::string& path) {
  const Sample lines = take_sample(path, '\x1F', 0);
  if (lines.rows.empty() || lines.rows.front().line != 1) return std::nullopt;
  const std::string& first = lines.rows.front().cells.front();
  if (!first.starts_with("sep=") || first.size() > 5) return std::nullopt;
  return first.size() == 5 ? first.back() : '\t';
}

Sample best_sample(const std::string& path, uint64_t skipped_lines) {
  std::vector<Sample> samples;
  for (const char c : {',', ';', '\t', '|'}) samples.push_back(take_sample(path, c, skipped_lines));
  std::ranges::stable_sort(samples, std::greater{}, &Sample::score);
  if (samples[0].score() > 0 && samples[0].score() == samples[1].score()) {
    const auto shown = [&](size_t i) { return absl::CEscape({&samples[i].delimiter, 1}); };
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("either \"", shown(0), "\" or \"", shown(1),
                             "\" could be the delimiter; set --delimiter"));
  }
  return std::move(samples[0]);
}

bool is_title(const SampleRow& row, const Sample& sample) {
  if (row.cells.front().starts_with('#') && (row.reach() != sample.reach || sample.width == 1)) {
    return true;
  }
  // A data frame's index column has no name.
  const size_t names = row.filled() + (row.cells.front().empty() ? 1 : 0);
  return names < sample.reach && row.filled() <= std::max<size_t>(sample.reach / 2, 1);
}

void check_is_header(const SampleRow& row, std::string_view other_cause) {
  std::string plain;
  for (const std::string& cell : row.cells) {
    if (read_number(cell, '.', plain) || read_number(cell, ',', plain) ||
        read_moment(cell, DateOrder::DayFirst, plain) ||
        read_moment(cell, DateOrder::MonthFirst, plain)) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat("line ", row.line, " should name the columns, but \"", cell,
                               "\" looks like a value; set --header, --no-header or --skip-lines",
                               other_cause));
    }
  }
}

const SampleRow& find_header(const Sample& sample, const InputOptions& options) {
  auto header = sample.rows.begin();
  if (!options.csv.skip_lines) {
    header = std::ranges::find_if(sample.rows, [&](auto& row) { return !is_title(row, sample); });
    if (header == sample.rows.end()) header = sample.rows.begin();
  }
  const bool may_be_one_column = !options.csv.delimiter && sample.delimiter == ',' &&
                                 sample.width == 2 && sample.rows.front().cells.size() == 1;
  if (!options.csv.header) {
    check_is_header(*header, may_be_one_column
                                 ? ", or --delimiter ';' for one column with decimal commas"
                                 : "");
  }
  if (header != sample.rows.begin()) {
    options.warn(absl::StrCat("took line ", header->line,
                              " for the header and skipped the title above; see --skip-lines"));
  }
  return *header;
}

}  // namespace

CsvLayout detect_layout(const std::string& path, const InputOptions& options) {
  std::optional<char> delimiter = options.csv.delimiter;
  uint64_t skipped_lines = options.csv.skip_lines.value_or(0);
  if (const std::optional<char> declared = declared_delimiter(path)) {
    delimiter = delimiter.value_or(*declared);
    skipped_lines = std::max<uint64_t>(skipped_lines, 1);
  }
  const Sample sample =
      delimiter ? take_sample(path, *delimiter, skipped_lines) : best_sample(path, skipped_lines);
  if (sample.failure) std::rethrow_exception(sample.failure);
  if (sample.rows.empty()) throw Error(ErrorCode::InvalidArgument, "the file is empty");

  const bool has_header = options.csv.header.value_or(true);
  const SampleRow& first = has_header ? find_header(sample, options) : sample.rows.front();
  CsvLayout layout{.delimiter = sample.delimiter,
                   .padded = has_header && first.padded,
                   .skipped_lines = first.line - 1,
                   .has_header = has_header,
                   .width = sample.width};
  if (has_header) layout.names = first.cells;
  // The header and the rows may differ in delimiters at their ends, but in nothing else.
  const size_t reach = std::max(first.reach(), sample.reach);
  if (reach > std::min(first.cells.size(), sample.width)) layout.width = first.cells.size();
  layout.names.resize(std::min(reach, layout.width));
  return layout;
}

}  // namespace sextant
