#include <absl/strings/str_cat.h>
#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include <parquet/exception.h>
#include <algorithm>

#include "exec/storage/formats/arrow_import.h"
#include "exec/storage/formats/arrow_status.h"
#include "exec/storage/formats/file_reader.h"
#include "exec/storage/formats/int96_column.h"
#include "exec/storage/formats/object_store.h"
#include "exec/storage/formats/parquet_batch_rows.h"

namespace sextant {
namespace {

void check_parquet(const arrow::Status& status) {
  if (!status.ok()) check(status.WithMessage("not a sound Parquet file: ", status.message()));
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) add_leaves(child, leaves);
}

class ParquetReader final : public FileReader {
 public:
  ParquetReader(const std::string& path, const InputOptions& options) : options_(options) {
    parquet::ReaderProperties properties;
    properties.enable_buffered_stream();
    // Each read from an object store is a network request, so it gets a larger buffer.
    properties.set_buffer_size(is_object_address(path) ? 1 << 21 : 1 << 16);
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrow_properties;
    arrow_properties.set_pre_buffer(false);
    arrow_properties.set_smallest_decimal_enabled(true);
    // As nanoseconds, Spark's timestamps would overflow outside the years 1677 to 2262.
    arrow_properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    check_parquet(builder.Open(open_input(path), properties));
    check_parquet(builder.properties(arrow_properties)->Build(&file_));
    for (const auto& field : file_->manifest().schema_fields) columns_.push_back(column_of(field));
  }

  const std::vector<Column>& columns() const override { return columns_; }

  std::vector<FoundType> find_types(std::span<const size_t> places) override {
    std::vector<FoundType> types;
    for (const size_t place : places) types.push_back(FoundType::of(columns_[place].type));
    return types;
  }

  void start(std::span<const size_t> places, std::span<const Column> targets) override {
    for (size_t i = 0; i < places.size(); ++i) {
      const parquet::arrow::SchemaField& field = file_->manifest().schema_fields[places[i]];
      const DataType type = columns_[places[i]].type;
      Output& output = outputs_.emplace_back(
          LossPolicy(targets[i], options_.leniency, options_.warn), VectorBuffer(type));
      if (type.is_point_in_time() && leaf_of(field).physical_type() == parquet::Type::INT96) {
        output.int96.emplace(*file_->parquet_reader(), field.column_index);
      } else {
        add_leaves(field, leaves_);
      }
    }
    const auto metadata = file_->parquet_reader()->metadata();
    for (int group = 0; group < metadata->num_row_groups(); ++group) {
      total_rows_ += metadata->RowGroup(group)->num_rows();
    }
  }

  const Batch* next() override {
    first_row_ += static_cast<int64_t>(std::exchange(batch_, {}).size);
    if (!read_rows()) {
      if (first_row_ == total_rows_) return nullptr;
      check_parquet(arrow::Status::Invalid(first_row_, " of its ", total_rows_, " rows are there"));
    }
    check_parquet(validate_rows(*rows_));
    batch_.size = rows_->num_rows();
    int next_array = 0;
    for (Output& output : outputs_) {
      if (output.int96) {
        const Int96Column& stamps = *output.int96;
        batch_.columns.push_back(output.settle(output.int96->read(batch_.size, output.values),
                                               [&](size_t row) { return stamps.exact_text(row); }));
      } else {
        const auto array = rows_->column(next_array++);
        batch_.columns.push_back(output.settle(
            import_array(*array, output.values),
            [&](size_t row) { return exact_text(*array, static_cast<int64_t>(row)); }));
      }
    }
    options_.progress(static_cast<double>(first_row_) / static_cast<double>(total_rows_ + 1));
    return &batch_;
  }

  std::string locate(size_t row) const override {
    return absl::StrCat("row ", first_row_ + row + 1);
  }

 private:
  struct Output {
    LossPolicy policy;
    VectorBuffer values;
    VectorBuffer texts{kString};
    std::optional<Int96Column> int96;

    // Returns the imported values, or throws BadValue if the policy does not allow their losses. If
    // there are losses and the target is a text column, it returns text instead, taking the exact
    // text of each changed value from `whole`.
    Vector settle(const Losses& losses, const std::function<std::string(size_t)>& whole) {
      const Vector imported = values.vector();
      if (losses.empty()) return imported;
      if (policy.column().type != kString) {
        for (size_t row = 0; row < losses.size(); ++row) {
          if (losses[row] == Loss::None || policy.has_admitted(losses[row])) continue;
          policy.admit(losses[row], row, whole(row));
        }
        return imported;
      }
      texts.clear();
      for (size_t row = 0; row < losses.size(); ++row) {
        if (imported.is_null(row)) {
          texts.append_nulls(1);
        } else {
          texts.append(Value::string(losses[row] == Loss::None ? imported.value(row).to_string()
                                                               : whole(row)));
        }
      }
      return texts.vector();
    }
  };

  // Reads the next batch into `rows_`, and returns false at the end. The batch size is chosen anew
  // for each row group.
  bool read_rows() try {
    for (rows_.reset(); true; ++next_group_) {
      if (stream_) check_parquet(stream_->ReadNext(&rows_));
      if (rows_ || next_group_ == file_->num_row_groups()) return rows_ != nullptr;
      stream_.reset();
      const auto group = file_->parquet_reader()->RowGroup(next_group_);
      if (group->metadata()->num_rows() == 0) continue;
      file_->set_batch_size(parquet_batch_rows(*group, leaves_));
      stream_ = check(file_->GetRecordBatchReader({next_group_}, leaves_));
    }
  } catch (const parquet::ParquetException& error) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("not a sound Parquet file: ", error.what()));
  }

  const parquet::ColumnDescriptor& leaf_of(const parquet::arrow::SchemaField& field) const {
    return *file_->manifest().descr->Column(field.column_index);
  }

  // Arrow reads Parquet's intervals and UUIDs as plain bytes, so their types are taken from the
  // Parquet schema.
  Column column_of(const parquet::arrow::SchemaField& field) const {
    Column column = import_field(*field.field);
    if (column.type != kBinary) return column;
    const auto& logical = *leaf_of(field).logical_type();
    if (logical.is_interval()) column.type = kInterval;
    if (logical.is_UUID()) column.type = kString;
    return column;
  }

  const InputOptions& options_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::vector<Column> columns_;
  std::vector<int> leaves_;
  int next_group_ = 0;
  std::unique_ptr<arrow::RecordBatchReader> stream_;
  std::shared_ptr<arrow::RecordBatch> rows_;
  std::vector<Output> outputs_;
  Batch batch_;
  int64_t first_row_ = 0;
  int64_t total_rows_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> open_parquet(const std::string& path, const InputOptions& options) {
  return std::make_unique<ParquetReader>(path, options);
}

uint64_t count_parquet_rows(const std::string& path) {
  parquet::arrow::FileReaderBuilder builder;
  check_parquet(builder.Open(open_input(path)));
  return std::max<int64_t>(builder.raw_reader()->metadata()->num_rows(), 0);
}

}  // namespace sextant
