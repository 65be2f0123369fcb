#include "exec/storage/formats/input_files.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "exec/storage/formats/column_cast.h"
#include "exec/storage/formats/column_match.h"
#include "exec/storage/formats/column_survey.h"
#include "exec/storage/formats/file_reader.h"
#include "exec/storage/formats/input_paths.h"

namespace sextant {
namespace {

// Adds the keys of the file's partition, as text, unless the file has such columns itself.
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

DataType type_for_both(const Column& earlier, DataType type, bool is_parquet) {
  if (earlier.type == type) return type;
  const bool one_is_text = earlier.type == kString || type == kString;
  if (const auto common = common_type(earlier.type, type); common && !one_is_text) return *common;
  if (!is_parquet || earlier.type.id == TypeId::Null || type.id == TypeId::Null) return kString;
  throw Error(ErrorCode::InvalidArgument,
              absl::StrCat("column \"", earlier.name, "\" is ", type.name(), " here but ",
                           earlier.type.name(), " in an earlier file; create the table first"));
}

[[noreturn]] void refuse_other_columns() {
  throw Error(ErrorCode::InvalidArgument,
              "its columns are not those of the first file; read it on its own");
}

}  // namespace

class InputFiles::State {
 public:
  State(std::span<const std::string> paths, std::span<const Column> table, InputOptions options)
      : files_(list_input_paths(paths)),
        table_(table.begin(), table.end()),
        options_(std::move(options)),
        file_options_{options_.csv, [this](const std::string& message) { warn(message); },
                      [this](double share) { report_progress(share); }} {
    for (const InputPath& file : files_) {
      total_bytes += file.bytes;
      total_work_ += file.bytes * (table_.empty() && !file.is_parquet ? 2 : 1);
    }
    in_current_file([&] {
      if (table_.empty()) infer_table();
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
  // Where one of the columns comes from: a column of the reader's batches, or a folder's name.
  struct Source {
    std::optional<ColumnCast> cast;
    VectorBuffer constant;
  };

  const InputPath& file() const { return files_[current_]; }

  void in_current_file(const std::function<void()>& work) const {
    try {
      work();
    } catch (const BadValue& error) {
      throw Error(error.code(), absl::StrCat(file().path, ": ", reader_->locate(error.row()), ", ",
                                             error.what()));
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

  std::unique_ptr<FileReader> open_reader(std::span<const Column> table) const {
    return file().is_parquet ? open_parquet(file().path, file_options_)
                             : open_csv(file().path, file_options_, table);
  }

  void infer_table() {
    absl::flat_hash_map<std::string, ColumnSurvey> partition_keys;
    for (current_ = 0; current_ < files_.size(); ++current_) {
      std::vector<Column> found = open_reader({})->infer_columns();
      if (!file().is_parquet) work_done_ += file().bytes;
      for (const PartitionValue* part : add_partition_columns(file(), found)) {
        partition_keys[part->key].add(part->value.value_or(""), 0);
      }
      if (current_ == 0) table_ = found;
      if (found.size() != table_.size()) refuse_other_columns();
      const auto places = find_columns(found, table_);
      for (size_t i = 0; i < table_.size(); ++i) {
        const std::optional<size_t> place = places[i];
        if (!place) refuse_other_columns();
        table_[i].type = type_for_both(table_[i], found[*place].type, file().is_parquet);
      }
    }
    current_ = 0;
    for (Column& column : table_) {
      if (const auto key = partition_keys.find(column.name); key != partition_keys.end()) {
        // Dates in folder names are read as a cast reads them, so only those of ISO 8601 count.
        const DataType type = key->second.type({'.', DateOrder::DayFirst}, [](auto&) {});
        const Evidence& orders = key->second.date_orders();
        if (orders.is_mute() && orders.ambiguous.empty()) column.type = type;
      }
      if (column.type.id == TypeId::Null) column.type = kString;
    }
  }

  void open_file() {
    reader_ = open_reader(table_);
    std::vector<Column> given = reader_->columns();
    const auto partition = add_partition_columns(file(), given);
    const ColumnMatch match = match_columns(given, table_, file_options_.warn);
    if (current_ == 0) {
      ordinals = match.ordinals;
      for (const Ordinal ordinal : ordinals) columns.push_back(table_[ordinal]);
    }
    if (match.ordinals != ordinals) refuse_other_columns();

    sources_.clear();
    std::vector<size_t> places;
    std::vector<Column> targets;
    for (size_t i = 0; i < columns.size(); ++i) {
      const size_t place = match.sources[i];
      Source& source = sources_.emplace_back(std::nullopt, VectorBuffer(columns[i].type));
      if (place < reader_->columns().size()) {
        source.cast.emplace(given[place].type, columns[i], file_options_.warn);
        places.push_back(place);
        targets.push_back(columns[i]);
      } else if (const auto& text = partition[place - reader_->columns().size()]->value) {
        source.constant.append(Value::parse(columns[i].type, *text));
      } else {
        source.constant.append_nulls(1);
      }
    }
    reader_->start(places, targets);
  }

  void convert(const Batch& rows) {
    batch_ = {.size = rows.size};
    auto values = rows.columns.begin();
    for (Source& source : sources_) {
      batch_.columns.push_back(source.cast
                                   ? source.cast->apply(*values++)
                                   : Vector::constant(source.constant.vector(), 0, rows.size));
    }
  }

  std::vector<InputPath> files_;
  std::vector<Column> table_;
  InputOptions options_;
  InputOptions file_options_;
  absl::flat_hash_set<std::string> warnings_;
  uint64_t total_work_ = 0;  // bytes, counting those of each pass
  uint64_t work_done_ = 0;

  size_t current_ = 0;
  std::unique_ptr<FileReader> reader_;
  std::vector<Source> sources_;
  Batch batch_;
};

InputFiles::InputFiles(std::span<const std::string> paths, std::span<const Column> table,
                       InputOptions options)
    : state_(std::make_unique<State>(paths, table, std::move(options))) {}

InputFiles::~InputFiles() = default;

const std::vector<Column>& InputFiles::columns() const { return state_->columns; }
const std::vector<Ordinal>& InputFiles::ordinals() const { return state_->ordinals; }
uint64_t InputFiles::total_bytes() const { return state_->total_bytes; }
const Batch* InputFiles::next() { return state_->next(); }

}  // namespace sextant
