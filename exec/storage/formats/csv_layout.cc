#include "exec/storage/formats/csv_layout.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <exception>
#include <map>

#include "exec/storage/formats/column_match.h"
#include "exec/storage/formats/csv_quoting.h"
#include "exec/storage/formats/csv_records.h"
#include "exec/storage/formats/spellings.h"
#include "optimizer/types/error.h"
#include "optimizer/types/text_errors.h"

namespace sextant {
namespace {

constexpr size_t kSampleRows = 200;
constexpr size_t kSampleBytes = size_t{8} << 20U;

struct SampleRow {
  uint64_t line = 0;
  std::vector<std::string> cells;  // trimmed, unless they were quoted
  std::vector<bool> quoted;
  bool padded = false;

  size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
  // The number of cells, not counting empty ones at the end.
  size_t reach() const {
    size_t end = cells.size();
    while (end > 0 && cells[end - 1].empty()) --end;
    return end;
  }
};

// The first rows of the file, parsed with one candidate delimiter.
struct Sample {
  char delimiter = ',';
  std::vector<SampleRow> rows;
  std::exception_ptr failure;  // the error that ended the sample, if any
  size_t width = 0;            // the most common number of cells in a row
  size_t regular_rows = 0;     // the number of rows that have `width` cells
  size_t reach = 0;            // the greatest reach() of those rows

  // Rates the delimiter by the rows that have the usual width. One that gives every row that width
  // always wins, since a wrong delimiter can find more rows by splitting at line breaks inside
  // quotes.
  size_t score() const {
    if (width <= 1) return 0;
    return regular_rows == rows.size() && !failure ? kSampleRows + 1 : regular_rows;
  }
};

SampleRow sample_row(const CsvBlock& block) {
  SampleRow row{.line = block.lines.front(), .padded = block.columns.size() > 1};
  for (const std::vector<CsvField>& column : block.columns) {
    const CsvField field = column.front();
    if (!row.cells.empty() && !field.quoted && !field.text.starts_with(' ')) row.padded = false;
    row.cells.emplace_back(field.quoted ? field.text : absl::StripAsciiWhitespace(field.text));
    row.quoted.push_back(field.quoted);
  }
  row.padded &= std::ranges::any_of(block.columns, [](const auto& column) {
    return !column.front().quoted && column.front().text.starts_with(' ');
  });
  return row;
}

Sample take_sample(const std::string& path, char delimiter, uint64_t skipped_lines,
                   size_t most_rows = kSampleRows) {
  Sample sample{.delimiter = delimiter};
  CsvRecords records(path, delimiter, skipped_lines);
  try {
    // The first two records, a header and one row, are read even if they exceed kSampleBytes.
    for (size_t bytes = 0;
         sample.rows.size() < most_rows && (bytes < kSampleBytes || sample.rows.size() < 2);) {
      const CsvBlock* block = records.next_filled_record();
      if (block == nullptr) break;
      sample.rows.push_back(sample_row(*block));
      for (const std::string& cell : sample.rows.back().cells)
        bytes += sizeof(std::string) + cell.size();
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
  const Sample lines = take_sample(path, '\x1F', 0, 1);
  if (lines.rows.empty() || lines.rows.front().line != 1 || lines.rows.front().quoted.front())
    return std::nullopt;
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

bool is_comment(const SampleRow& row) {
  return row.cells.front().starts_with('#') && !row.quoted.front();
}

bool may_be_title(const SampleRow& row, const Sample& sample) {
  if (is_comment(row) && (row.reach() != sample.reach || sample.width == 1)) return true;
  // An empty first cell counts as a name, because a data frame writes its index column without one.
  const size_t names = row.filled() + (row.cells.front().empty() ? 1 : 0);
  return names < sample.reach && row.filled() <= std::max<size_t>(sample.reach / 2, 1);
}

bool names_a_column(const SampleRow& row, std::span<const Column> table) {
  std::vector<Column> named;
  for (const std::string& cell : row.cells) named.push_back({.name = cell});
  return std::ranges::any_of(find_columns(table, named),
                             [](const auto& place) { return place.has_value(); });
}

// Whether some cell of the first row is a word, with nothing but numbers or dates below it.
bool heads_values(std::span<const SampleRow> rows) {
  const auto is_word = [](const std::string& cell) {
    return !cell.empty() && !is_null_word(cell) && !looks_like_value(cell);
  };
  for (size_t i = 0; i < rows.front().cells.size(); ++i) {
    if (!is_word(rows.front().cells[i])) continue;
    bool has_values = false;
    bool has_words = false;
    for (const SampleRow& row : rows.subspan(1)) {
      if (i >= row.cells.size()) continue;
      has_values |= looks_like_value(row.cells[i]);
      has_words |= is_word(row.cells[i]);
    }
    if (has_values && !has_words) return true;
  }
  return false;
}

// A short first line need not be a title. In this file it is the header of the only column:
//
//   name
//   Smith, John
//   Doe, Jane
//
// So lines are skipped only if the one after them proves to be a header.
void check_is_title(const Sample& sample, size_t header, std::span<const Column> table) {
  const SampleRow& title = sample.rows.front();
  const SampleRow& next = sample.rows[header];
  if (!table.empty()) {
    if (names_a_column(next, table) && !names_a_column(title, table)) return;
  } else {
    const bool reads_as_prose =
        next.padded && title.cells.size() == 1 && !is_comment(title) && next.line == title.line + 1;
    if (!reads_as_prose && heads_values(std::span(sample.rows).subspan(header))) return;
  }
  std::string remedy = absl::StrCat("set --skip-lines ", next.line - 1, " if line ", next.line,
                                    " names the columns");
  if (title.cells.size() == 1 && sample.width > 1) {
    absl::StrAppend(&remedy, ", or --delimiter '", sample.delimiter == ',' ? ";" : ",",
                    "' if the file has one column");
  } else {
    absl::StrAppend(&remedy, ", or --skip-lines ", title.line - 1, " if line ", title.line,
                    " does");
  }
  throw Error(ErrorCode::InvalidArgument,
              absl::StrCat("line ", title.line, " may be a title or the header; ", remedy));
}

size_t find_header(const Sample& sample, const InputOptions& options,
                   std::span<const Column> table) {
  if (options.csv.skip_lines) return 0;
  const size_t header =
      std::ranges::find_if(sample.rows, [&](auto& row) { return !may_be_title(row, sample); }) -
      sample.rows.begin();
  if (header == 0 || header == sample.rows.size()) return 0;
  check_is_title(sample, header, table);
  options.warn(absl::StrCat("took line ", sample.rows[header].line,
                            " for the header and skipped the title above; see --skip-lines"));
  return header;
}

// Whether the header and the rows have quotes only where Sextant would write them.
bool is_quoted_sparingly(std::span<const SampleRow> rows) {
  for (const SampleRow& row : rows) {
    const auto needs_quotes = &row == &rows.front() ? name_needs_quotes : text_needs_quotes;
    for (size_t i = 0; i < row.cells.size(); ++i) {
      if (row.quoted[i] && !needs_quotes(row.cells[i])) return false;
    }
  }
  return true;
}

void check_is_header(std::span<const SampleRow> rows, bool quotes_mark_text) {
  const SampleRow& header = rows.front();
  // A quoted "2024" in the header is a name and not a value, unless the file quotes every field.
  const bool trusts_quotes =
      quotes_mark_text && std::ranges::any_of(rows, [](const SampleRow& row) {
        return std::find(row.quoted.begin(), row.quoted.end(), false) != row.quoted.end();
      });
  for (size_t i = 0; i < header.cells.size(); ++i) {
    const std::string_view cell = absl::StripAsciiWhitespace(header.cells[i]);
    if (!looks_like_value(cell)) continue;
    if (trusts_quotes && header.quoted[i] && !has_csv_syntax(cell)) continue;
    throw Error(
        ErrorCode::InvalidArgument,
        absl::StrCat("line ", header.line, " should name the columns, but ", quoted_excerpt(cell),
                     " looks like a value; set --header, --no-header or --skip-lines"));
  }
}

}  // namespace

CsvLayout detect_layout(const std::string& path, const InputOptions& options,
                        std::span<const Column> table) {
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
  const auto rows =
      std::span(sample.rows).subspan(has_header ? find_header(sample, options, table) : 0);
  const SampleRow& first = rows.front();
  CsvLayout layout{
      .delimiter = sample.delimiter,
      .padded = has_header && first.padded,
      .skipped_lines = has_header ? first.line - 1 : skipped_lines,
      .has_header = has_header,
      .quotes_mark_text = has_header && sample.delimiter == ',' && is_quoted_sparingly(rows),
      .width = sample.width};
  if (!options.csv.header) check_is_header(rows, layout.quotes_mark_text);
  if (has_header) layout.names = first.cells;
  // The header and the rows may differ in width only by trailing delimiters, as in `a,b,` over
  // `1,2`. If they differ otherwise, the header's width is the one that the rows must have.
  const size_t reach = std::max(first.reach(), sample.reach);
  if (reach > std::min(first.cells.size(), sample.width)) layout.width = first.cells.size();
  layout.names.resize(std::min(reach, layout.width));
  return layout;
}

}  // namespace sextant
