#include "clients/cli/row_printer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "clients/cli/plan_colours.h"
#include "clients/cli/terminal.h"
#include "exec/storage/formats/csv_quoting.h"
#include "optimizer/types/display_width.h"
#include "optimizer/types/json_string.h"
#include "optimizer/types/printable.h"

namespace sextant::cli {
namespace {

// Spells out control characters, which would break a table's lines or drive the terminal.
std::string escape_controls(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\n' || c == '\r' || c == '\t') {
      escaped += {'\\', c == '\n' ? 'n' : (c == '\r' ? 'r' : 't')};
    } else {
      escaped += c;
    }
  }
  return printable(escaped);
}

// Columns are as wide as the first rows need, and widen if later ones need more.
class TablePrinter final : public RowPrinter {
 public:
  TablePrinter(std::span<const Column> columns, std::ostream& out)
      : columns_(columns.begin(), columns.end()), out_(out), widths_(columns.size()) {
    std::vector<std::string>& header = held_.emplace_back();
    for (const Column& column : columns) add_cell(header, column.name);
  }

  void print(const Batch& batch) override {
    for (size_t row = 0; row < batch.size; ++row) {
      std::vector<std::string>& cells = held_.emplace_back();
      for (const Vector& column : batch.columns) add_cell(cells, column.value(row).to_string());
    }
    if (held_.size() >= kHeldRows) finish();
  }

  void finish() override {
    for (const std::vector<std::string>& cells : held_) {
      print_line(cells);
      if (!std::exchange(header_printed_, true)) print_rule();
    }
    held_.clear();
  }

 private:
  static constexpr size_t kHeldRows = 10'000;

  void add_cell(std::vector<std::string>& cells, std::string_view text) {
    size_t& width = widths_[cells.size()];
    width = std::max<size_t>(width, display_width(cells.emplace_back(escape_controls(text))));
  }

  void print_line(const std::vector<std::string>& cells) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths_[i] - display_width(cells[i]), ' ');
      if (i > 0) out_ << " | ";
      if (columns_[i].type.is_numeric()) {
        out_ << padding << cells[i];
      } else {
        out_ << cells[i] << (i + 1 < cells.size() ? padding : "");
      }
    }
    out_ << '\n';
  }

  void print_rule() {
    for (size_t i = 0; i < widths_.size(); ++i) {
      out_ << (i > 0 ? "-+-" : "") << std::string(widths_[i], '-');
    }
    out_ << '\n';
  }

  std::vector<Column> columns_;
  std::ostream& out_;
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> held_;
  bool header_printed_ = false;
};

class CsvPrinter final : public RowPrinter {
 public:
  CsvPrinter(std::span<const Column> columns, std::ostream& out) : out_(out) {
    for (size_t i = 0; i < columns.size(); ++i)
      out_ << (i > 0 ? "," : "") << for_output(field(columns[i].name, name_needs_quotes));
    out_ << '\n';
  }

  void print(const Batch& batch) override {
    std::string text;
    for (size_t row = 0; row < batch.size; ++row) {
      for (size_t i = 0; i < batch.columns.size(); ++i) {
        if (i > 0) text += ',';
        const Vector& column = batch.columns[i];
        if (column.is_null(row)) continue;
        const bool is_text = column.type() == kString || column.type() == kOpaque;
        text += field(column.value(row).to_string(), is_text ? text_needs_quotes : has_csv_syntax);
      }
      text += '\n';
    }
    out_ << for_output(std::move(text));
  }

  void finish() override {}

 private:
  static std::string field(std::string text, bool (*needs_quotes)(std::string_view)) {
    if (!needs_quotes(text)) return text;
    return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
  }

  std::ostream& out_;
};

// An array with an object for each row.
class JsonPrinter final : public RowPrinter {
 public:
  JsonPrinter(std::span<const Column> columns, std::ostream& out) : out_(out) {
    // Repeated column names get a suffix, since a JSON reader would keep only one of them.
    for (const Column& column : columns) {
      std::string key = quoted(column.name);
      for (int n = 2; std::ranges::contains(keys_, key); ++n) {
        key = quoted(absl::StrCat(column.name, "_", n));
      }
      keys_.push_back(std::move(key));
    }
    out_ << '[';
  }

  void print(const Batch& batch) override {
    std::string text;
    for (size_t row = 0; row < batch.size; ++row) {
      text += std::exchange(first_row_, false) ? "{" : ",\n {";
      for (size_t i = 0; i < keys_.size(); ++i) {
        absl::StrAppend(&text, i > 0 ? ", " : "", keys_[i], ": ",
                        literal(batch.columns[i].value(row)));
      }
      text += '}';
    }
    out_ << text;
  }

  void finish() override { out_ << "]\n"; }

 private:
  // JSON allows DEL and the C1 controls in a string, but a terminal would obey them.
  static std::string quoted(std::string_view text) { return printable(json_string(text)); }

  static std::string literal(const Value& value) {
    if (value.is_null()) return "null";
    if (value.type() == kBool) return value.as_bool() ? "true" : "false";
    const bool number =
        value.type().is_float() ? std::isfinite(value.as_floating()) : value.type().is_numeric();
    return number ? value.to_string() : quoted(value.to_string());
  }

  std::ostream& out_;
  std::vector<std::string> keys_;
  bool first_row_ = true;
};

class PlanPrinter final : public RowPrinter {
 public:
  explicit PlanPrinter(std::ostream& out) : out_(out) {}

  void print(const Batch& batch) override {
    std::string text;
    for (size_t row = 0; row < batch.size; ++row)
      text += batch.columns[0].value(row).to_string() + '\n';
    out_ << with_colours(std::move(text));
  }
  void finish() override {}

 private:
  std::ostream& out_;
};

}  // namespace

std::unique_ptr<RowPrinter> make_row_printer(RowFormat format, std::span<const Column> columns,
                                             std::ostream& out) {
  switch (format) {
    case RowFormat::Csv: return std::make_unique<CsvPrinter>(columns, out);
    case RowFormat::Json: return std::make_unique<JsonPrinter>(columns, out);
    case RowFormat::Plan: return std::make_unique<PlanPrinter>(out);
    case RowFormat::Table: break;
  }
  return std::make_unique<TablePrinter>(columns, out);
}

}  // namespace sextant::cli
