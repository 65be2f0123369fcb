#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "exec/storage/formats/csv_layout.h"
#include "exec/storage/formats/file_reader.h"
#include "exec/storage/formats/text_column.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

bool announces_total(std::string_view cell) {
  constexpr std::array<std::string_view, 5> kWords = {"total", "total:", "totals", "grand total",
                                                      "sum"};
  return std::ranges::contains(kWords, absl::AsciiStrToLower(absl::StripAsciiWhitespace(cell)));
}

class CsvReader final : public FileReader {
 public:
  CsvReader(const std::string& path, const InputOptions& options, std::span<const Column> table)
      : path_(path),
        options_(options),
        layout_(detect_layout(path, options, table)),
        csv_(options.csv) {
    csv_.delimiter = layout_.delimiter;
    csv_.trim |= layout_.padded;
    if (!layout_.has_header) name_by_place(table);
    for (const std::string& name : layout_.names) {
      columns_.push_back({.name = name.empty() ? absl::StrCat("column", columns_.size() + 1) : name,
                          .type = kString});
    }
  }

  const std::vector<Column>& columns() const override { return columns_; }

  std::vector<FoundType> find_types(std::span<const size_t> places) override {
    survey(options_.progress);
    std::vector<FoundType> types;
    for (const size_t i : places) {
      const std::string prefix = absl::StrCat("column \"", columns_[i].name, "\": ");
      Conventions known = conventions_[i];
      // In a comma-delimited file, "1,5" is as likely to be a list as a number. So type inference
      // assumes a decimal comma there only if the user has set it.
      if (layout_.delimiter == ',' && known.decimal_mark == ',')
        known.decimal_mark = csv_.decimal_mark;
      try {
        const auto warn = [&](const std::string& message) { options_.warn(prefix + message); };
        types.push_back(surveys_[i].type(known, warn, options_.leniency));
      } catch (const Error& error) {
        throw Error(error.code(), prefix + error.what());
      }
    }
    return types;
  }

  void start(std::span<const size_t> places, std::span<const Column> targets) override {
    records_ = open_rows();
    places_.assign(places.begin(), places.end());
    for (size_t i = 0; i < places.size(); ++i) {
      texts_.emplace_back(targets[i], csv_, options_.warn, options_.leniency,
                          [this, place = places[i]] {
                            if (conventions_.empty()) survey([](double) {});
                            return conventions_[place];
                          });
    }
  }

  const Batch* next() override {
    block_ = records_->next_rows(layout_.width);
    if (block_ == nullptr) {
      warn_at_end();
      return nullptr;
    }
    check_unnamed_are_empty();
    batch_ = {.size = block_->lines.size()};
    for (size_t i = 0; i < places_.size(); ++i) {
      batch_.columns.push_back(texts_[i].respell(block_->columns[places_[i]]));
    }
    total_line_ = announces_total(block_->columns[0].back().text) ? block_->lines.back() : 0;
    options_.progress(records_->fraction_read());
    return &batch_;
  }

  std::string locate(size_t row) const override {
    return absl::StrCat("line ", block_->lines[row]);
  }

 private:
  void name_by_place(std::span<const Column> table) {
    if (table.empty()) {
      if (layout_.width > layout_.names.size() + 1) layout_.names.resize(layout_.width);
      return;
    }
    if (table.size() < layout_.names.size() || table.size() > layout_.width) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat("the rows have ", layout_.width, " fields, but the table has ",
                               table.size(), " columns"));
    }
    layout_.names.clear();
    for (const Column& column : table) layout_.names.push_back(column.name);
  }

  std::unique_ptr<CsvRecords> open_rows() const {
    auto records = std::make_unique<CsvRecords>(path_, layout_.delimiter, layout_.skipped_lines);
    if (layout_.has_header) records->next_filled_record();
    return records;
  }

  void survey(const std::function<void(double)>& progress) {
    surveys_.assign(columns_.size(), ColumnSurvey(layout_.delimiter == ';'));
    const auto records = open_rows();
    while (const CsvBlock* block = records->next_rows(layout_.width)) {
      for (size_t i = 0; i < surveys_.size(); ++i) {
        for (size_t row = 0; row < block->lines.size(); ++row) {
          const auto [text, quoted] = block->columns[i][row];
          if (text == csv_.null_text) continue;
          surveys_[i].add(text, block->lines[row]);
          if (layout_.quotes_mark_text) surveys_[i].add_quoting(text, quoted, block->lines[row]);
        }
      }
      progress(records->fraction_read());
    }
    settle_conventions();
  }

  // Decides each column's decimal mark and date order. A column whose own values give no evidence
  // follows the rest of the file.
  void settle_conventions() {
    Evidence file_marks;
    Evidence file_orders;
    for (const ColumnSurvey& column : surveys_) {
      if (!column.is_uniform()) continue;
      file_marks.add(column.decimal_marks());
      file_orders.add(column.date_orders());
    }
    for (const ColumnSurvey& column : surveys_) {
      const Evidence& marks = column.decimal_marks();
      const Evidence& orders = column.date_orders();
      const auto mark = (marks.is_mute() ? file_marks : marks).verdict();
      const auto order = (orders.is_mute() ? file_orders : orders).verdict();
      Conventions known{csv_.decimal_mark, csv_.date_order};
      if (mark && !known.decimal_mark) known.decimal_mark = mark == 0 ? '.' : ',';
      if (order && !known.date_order) {
        known.date_order = order == 0 ? DateOrder::DayFirst : DateOrder::MonthFirst;
      }
      conventions_.push_back(known);
    }
  }

  void check_unnamed_are_empty() const {
    for (size_t i = columns_.size(); i < layout_.width; ++i) {
      for (size_t row = 0; row < block_->lines.size(); ++row) {
        if (absl::StripAsciiWhitespace(block_->columns[i][row].text).empty()) continue;
        throw Error(ErrorCode::InvalidArgument,
                    absl::StrCat(locate(row), ": field ", i + 1, " has a value but no column"));
      }
    }
  }

  void warn_at_end() const {
    if (const uint64_t empty = records_->empty_rows(); empty > 0) {
      options_.warn(absl::StrCat("rows that are empty, and are read as NULLs: ", empty));
    }
    if (total_line_ > 0) {
      options_.warn(absl::StrCat("line ", total_line_,
                                 " looks like a row of totals, and is read like any other"));
    }
  }

  std::string path_;
  const InputOptions& options_;
  CsvLayout layout_;
  CsvOptions csv_;  // the user's options, plus the detected delimiter and padding
  std::vector<Column> columns_;
  std::vector<ColumnSurvey> surveys_;
  std::vector<Conventions> conventions_;

  std::unique_ptr<CsvRecords> records_;
  std::vector<size_t> places_;
  std::vector<TextColumn> texts_;
  const CsvBlock* block_ = nullptr;
  Batch batch_;
  uint64_t total_line_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> open_csv(const std::string& path, const InputOptions& options,
                                     std::span<const Column> table) {
  return std::make_unique<CsvReader>(path, options, table);
}

}  // namespace sextant
