#include "exec/storage/formats/input_files.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "exec/storage/formats/column_cast.h"
#include "exec/storage/formats/column_match.h"
#include "exec/storage/formats/column_survey.h"
#include "exec/storage/formats/file_reader.h"
#include "exec/storage/formats/spellings.h"
#include "optimizer/types/vector_ops.h"

namespace sextant {
namespace {

// Adds a text column for each KEY=VALUE folder above the file, unless the file itself has a column
// of that name. Returns the partition values that got a column.
std::vector<const PartitionValue*> add_partition_columns(const InputPath& file,
                                                         std::vector<Column>& columns) {
  std::vector<const PartitionValue*> added;
  for (const PartitionValue& part : file.partition) {
    const Column column{.name = part.key, .type = kString};
    if (find_columns(columns, {&column, 1}).front()) continue;
    columns.push_back(column);
    added.push_back(&part);
  }
  return added;
}

VectorBuffer partition_text(const PartitionValue& part) {
  VectorBuffer text(kString);
  text.append(part.value ? Value::string(*part.value) : Value::null(kString));
  return text;
}

// Infers the type of the VALUE in a folder named KEY=VALUE. CSV's local conventions and words for
// NULL do not apply, so it is a number or a date only if a plain cast accepts it, as with
// 2024-01-31.
FoundType partition_type(const PartitionValue& part) {
  if (!part.value) return {};
  const WarningSink ignore = [](const std::string&) {};
  ColumnSurvey survey;
  survey.add(*part.value, 0);
  const FoundType found = survey.type({'.', DateOrder::DayFirst}, ignore, {});
  if (found.type.id == TypeId::Null) return {.type = kString};
  try {
    ColumnCast(kString, {.type = found.type, .inferred = true}, ignore)
        .apply(partition_text(part).vector());
    return found;
  } catch (const BadValue&) {
    return {.type = kString};
  }
}

// Combines a column's type in earlier files with its type in this one. If they conflict, the column
// becomes text, or with `may_be_text` false this throws. That is for Parquet, whose values have no
// original text to keep.
FoundType type_for_both(const std::string& name, const FoundType& earlier, const FoundType& found,
                        bool may_be_text) {
  if (std::optional<FoundType> both = merge_types(earlier, found)) {
    // Choose the precision that inference would choose if all the text were in one file.
    if (may_be_text && both->type.id == TypeId::Decimal && both->decimal &&
        earlier.type != found.type) {
      const bool is_short = both->decimal->precision <= kMaxInt64DecimalDigits;
      both->type = DataType::decimal(is_short ? kMaxInt64DecimalDigits : kMaxDecimalDigits,
                                     both->decimal->scale);
    }
    return *both;
  }
  if (may_be_text) return {.type = kString};
  throw Error(ErrorCode::InvalidArgument,
              absl::StrCat("column \"", name, "\" is ", found.type.name(), " here but ",
                           earlier.type.name(), " in an earlier file; create the table first"));
}

// If a file in the folder month=7 has its own column `month`, the folder adds no column. This
// checks that every row agrees with the folder, since its value would otherwise be lost silently.
void check_repeats_column(const PartitionValue& part, const Column& column, const Vector& values) {
  std::vector<uint8_t> equal(values.size(), 1);
  const WarningSink ignore = [](const std::string&) {};
  const VectorBuffer text = partition_text(part);
  // The folder's spelling does not matter: month=07 agrees with 7.
  ColumnCast cast(kString, {.type = column.type}, ignore, {.fine_times = true});
  try {
    const Selection rows = Selection::all(values.size());
    clear_distinct(values, rows, Vector::constant(cast.apply(text.vector()), 0, values.size()),
                   rows, equal.data());
  } catch (const BadValue&) {
    std::ranges::fill(equal, 0);
  }
  for (size_t row = 0; row < values.size(); ++row) {
    // Writers differ in how they name the folder of NULLs.
    if (equal[row] != 0 || (values.is_null(row) && is_null_word(*part.value))) continue;
    throw BadValue(
        row, column,
        absl::StrCat("the value differs from that of the folder ", part.key, "=", *part.value,
                     "; rename the folder's key, or set --skip-extra-columns to leave "
                     "it out"),
        BadValue::Remedy::InCause);
  }
}

constexpr std::string_view kWidenByFlag =
    "set --widen to widen the column's type, or --keep-types to convert values to it";

// Adds to `known` the columns that this file has and earlier ones lack. A file may add columns or
// lack some. One that does both more likely belongs to another table, and is refused.
void add_gained_columns(std::span<const Column> given, std::vector<Column>& known) {
  std::vector<bool> is_known(given.size());
  bool lacks_some = false;
  for (const std::optional<size_t> place : find_columns(given, known)) {
    if (place) is_known[*place] = true;
    lacks_some |= !place;
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (is_known[i]) continue;
    if (lacks_some) {
      throw Error(ErrorCode::InvalidArgument,
                  "its columns are not those of the first file; read it on its own");
    }
    known.push_back(given[i]);
  }
}

}  // namespace

class InputFiles::State {
 public:
  State(std::vector<InputPath> files, std::span<const Column> table, InputOptions options)
      : files_(std::move(files)),
        table_(table.begin(), table.end()),
        could_widen_(!table.empty() && !options.widens),
        options_(std::move(options)),
        file_options_{options_.csv, [this](const std::string& message) { warn(message); },
                      [this](double share) { report_progress(share); }, options_.leniency} {
    const bool surveys = table_.empty() || options_.widens;
    for (const InputPath& file : files_) {
      total_bytes += file.bytes;
      total_work_ += file.bytes * (surveys && !file.is_parquet ? 2 : 1);
    }
    in_current_file([&] {
      if (table_.empty()) {
        infer_table();
      } else if (options_.widens) {
        widen_table();
      }
      for (Column& column : table_) column.inferred &= !options_.leniency.keeps_types;
      choose_columns(table.empty() || options_.is_whole_table);
      open_file();
    });
  }

  const Batch* next() {
    const Batch* rows = nullptr;
    in_current_file([&] {
      while (reader_ && (rows = reader_->next()) == nullptr) {
        work_done_ += file().bytes;
        reader_.reset();
        if (current_ + 1 == files_.size()) return options_.progress(1);
        ++current_;
        open_file();
      }
      if (rows != nullptr) convert(*rows);
    });
    return rows == nullptr ? nullptr : &batch_;
  }

  std::vector<Column> columns;
  std::vector<Ordinal> ordinals;
  uint64_t total_bytes = 0;

 private:
  // Where one of the columns comes from: a column of the reader's batches, a folder's name, or
  // NULL.
  struct Source {
    std::optional<ColumnCast> cast;
    VectorBuffer constant;
    std::vector<const PartitionValue*> repeats;  // KEY=VALUE folders that repeat the column
  };

  const InputPath& file() const { return files_[current_]; }

  void in_current_file(const std::function<void()>& work) const {
    try {
      work();
    } catch (const BadValue& error) {
      const std::string place =
          is_reading_ ? reader_->locate(error.row()) : "the name of its folder";
      throw Error(error.code(), absl::StrCat(file().path, ": ", place, ", ", error.what(),
                                             error.remedy(could_widen_ ? kWidenByFlag : "")));
    } catch (const Error& error) {
      throw Error(error.code(), absl::StrCat(file().path, ": ", error.what()));
    }
  }

  void warn(const std::string& message) {
    if (warnings_.insert(message).second) options_.warn(absl::StrCat(file().path, ": ", message));
  }

  void report_progress(double share) const {
    const double done =
        static_cast<double>(work_done_) + (share * static_cast<double>(file().bytes));
    options_.progress(done / static_cast<double>(total_work_ + 1));
  }

  std::unique_ptr<FileReader> open_reader(std::span<const Column> table,
                                          const InputOptions& options) const {
    return file().is_parquet ? open_parquet(file().path, options)
                             : open_csv(file().path, options, table);
  }

  // Infers types for the columns at `places`, which number the file's own columns first and then
  // its partition keys.
  std::vector<FoundType> find_types(FileReader& reader, std::span<const size_t> places,
                                    std::span<const PartitionValue* const> partition) {
    const size_t own_columns = reader.columns().size();
    std::vector<size_t> own_places(places.begin(), places.end());
    std::erase_if(own_places, [&](size_t place) { return place >= own_columns; });
    const std::vector<FoundType> own_types = reader.find_types(own_places);
    if (!file().is_parquet) work_done_ += file().bytes;
    std::vector<FoundType> types;
    for (auto own = own_types.begin(); const size_t place : places) {
      types.push_back(place < own_columns ? *own++
                                          : partition_type(*partition[place - own_columns]));
    }
    return types;
  }

  void infer_table() {
    std::vector<FoundType> types;
    for (current_ = 0; current_ < files_.size(); ++current_) {
      const auto reader = open_reader({}, file_options_);
      std::vector<Column> given = reader->columns();
      const auto partition = add_partition_columns(file(), given);
      add_gained_columns(given, table_);
      const ColumnMatch match = match_columns(given, table_, [](const std::string&) {});
      const std::vector<FoundType> found = find_types(*reader, match.sources, partition);
      types.resize(table_.size());
      for (size_t i = 0; i < found.size(); ++i) {
        const Ordinal ordinal = match.ordinals[i];
        const bool is_text = !file().is_parquet || match.sources[i] >= reader->columns().size();
        types[ordinal] = type_for_both(table_[ordinal].name, types[ordinal], found[i], is_text);
      }
    }
    current_ = 0;
    for (size_t i = 0; i < types.size(); ++i) {
      table_[i].type = types[i].type.id == TypeId::Null ? kString : types[i].type;
      table_[i].inferred = true;
    }
  }

  void widen_table() {
    // Inference warns that a column is "read as text", which would be false here, since the table
    // already has its types. So its warnings are dropped.
    InputOptions quiet = file_options_;
    quiet.warn = [](const std::string&) {};
    for (current_ = 0; current_ < files_.size(); ++current_) {
      const auto reader = open_reader(table_, quiet);
      std::vector<Column> given = reader->columns();
      const auto partition = add_partition_columns(file(), given);
      const ColumnMatch match = match_columns(given, table_, quiet.warn, options_.leniency);
      std::vector<size_t> places;
      std::vector<Column*> targets;
      for (size_t i = 0; i < match.sources.size(); ++i) {
        Column& column = table_[match.ordinals[i]];
        if (!column.inferred || column.type == kString) continue;
        places.push_back(match.sources[i]);
        targets.push_back(&column);
      }
      const std::vector<FoundType> found = find_types(*reader, places, partition);
      for (size_t i = 0; i < targets.size(); ++i) {
        targets[i]->type = widened_type(targets[i]->type, found[i]);
      }
    }
    current_ = 0;
  }

  ColumnMatch match_file(std::span<const Column> given, const WarningSink& sink) const {
    if (!options_.is_whole_table) return match_columns(given, table_, sink, options_.leniency);
    // Columns may have been both added and dropped since the file was written.
    return match_columns(given, table_, sink, {.extra_columns = true});
  }

  void choose_columns(bool all) {
    std::vector<bool> is_given(table_.size(), all);
    InputOptions quiet = file_options_;
    quiet.warn = [](const std::string&) {};
    for (current_ = 0; current_ < files_.size(); ++current_) {
      if (std::ranges::all_of(is_given, std::identity())) break;
      std::vector<Column> given = open_reader(table_, quiet)->columns();
      add_partition_columns(file(), given);
      for (const Ordinal ordinal : match_file(given, quiet.warn).ordinals) is_given[ordinal] = true;
    }
    current_ = 0;
    for (Ordinal i = 0; i < table_.size(); ++i) {
      if (!is_given[i]) continue;
      ordinals.push_back(i);
      columns.push_back(table_[i]);
    }
  }

  void open_file() {
    is_reading_ = false;
    reader_ = open_reader(table_, file_options_);
    std::vector<Column> given = reader_->columns();
    const auto partition = add_partition_columns(file(), given);
    const ColumnMatch match = match_file(given, file_options_.warn);

    sources_.clear();
    std::vector<size_t> places;
    std::vector<Column> targets;
    for (size_t i = 0, matched = 0; i < columns.size(); ++i) {
      Source& source = sources_.emplace_back(std::nullopt, VectorBuffer(columns[i].type));
      if (matched == match.ordinals.size() || match.ordinals[matched] != ordinals[i]) {
        source.constant.append_nulls(1);
        continue;
      }
      const size_t place = match.sources[matched++];
      ColumnCast cast(given[place].type, columns[i], file_options_.warn, options_.leniency);
      if (place < reader_->columns().size()) {
        source.cast = std::move(cast);
        places.push_back(place);
        targets.push_back(columns[i]);
      } else {
        const VectorBuffer text = partition_text(*partition[place - reader_->columns().size()]);
        source.constant.append(cast.apply(text.vector()));
      }
    }
    if (!options_.leniency.extra_columns) find_repeats(partition);
    reader_->start(places, targets);
    is_reading_ = true;
  }

  void find_repeats(std::span<const PartitionValue* const> added) {
    for (const PartitionValue& part : file().partition) {
      if (!part.value || std::ranges::contains(added, &part)) continue;
      const Column key{.name = part.key, .type = kString};
      if (const std::optional<size_t> place = find_columns(columns, {&key, 1}).front()) {
        sources_[*place].repeats.push_back(&part);
      }
    }
  }

  void convert(const Batch& rows) {
    batch_ = {.size = rows.size};
    auto values = rows.columns.begin();
    for (Source& source : sources_) {
      batch_.columns.push_back(source.cast
                                   ? source.cast->apply(*values++)
                                   : Vector::constant(source.constant.vector(), 0, rows.size));
      const Column& column = columns[batch_.columns.size() - 1];
      for (const PartitionValue* part : source.repeats) {
        check_repeats_column(*part, column, batch_.columns.back());
      }
    }
  }

  std::vector<InputPath> files_;
  std::vector<Column> table_;
  bool could_widen_;
  InputOptions options_;
  InputOptions file_options_;
  absl::flat_hash_set<std::string> warnings_;
  uint64_t total_work_ = 0;  // the bytes to read, counting a file once for each pass over it
  uint64_t work_done_ = 0;

  size_t current_ = 0;
  std::unique_ptr<FileReader> reader_;
  bool is_reading_ = false;  // false while the file's KEY=VALUE folders are being converted
  std::vector<Source> sources_;
  Batch batch_;
};

InputFiles::InputFiles(std::span<const std::string> paths, std::span<const Column> table,
                       InputOptions options)
    : InputFiles(list_input_paths(paths), table, std::move(options)) {}

InputFiles::InputFiles(std::vector<InputPath> files, std::span<const Column> table,
                       InputOptions options)
    : state_(std::make_unique<State>(std::move(files), table, std::move(options))) {}

InputFiles::~InputFiles() = default;

const std::vector<Column>& InputFiles::columns() const { return state_->columns; }
const std::vector<Ordinal>& InputFiles::ordinals() const { return state_->ordinals; }
uint64_t InputFiles::total_bytes() const { return state_->total_bytes; }
const Batch* InputFiles::next() { return state_->next(); }

}  // namespace sextant
