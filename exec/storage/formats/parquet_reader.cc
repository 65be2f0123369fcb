#include <absl/strings/str_cat.h>
#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <numeric>

#include "exec/storage/formats/arrow_import.h"
#include "exec/storage/formats/arrow_status.h"
#include "exec/storage/formats/file_reader.h"
#include "exec/storage/formats/int96_column.h"

namespace sextant {
namespace {

constexpr int64_t kParquetBatchBytes = 4 << 20;
constexpr int64_t kParquetBatchRows = 8192;

void check_parquet(const arrow::Status& status) {
  if (!status.ok()) check(status.WithMessage("not a sound Parquet file: ", status.message()));
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) add_leaves(child, leaves);
}

bool has_nanoseconds(const arrow::Array& array) {
  if (array.type_id() != arrow::Type::TIMESTAMP ||
      static_cast<const arrow::TimestampType&>(*array.type()).unit() != arrow::TimeUnit::NANO) {
    return false;
  }
  const auto& stamps = static_cast<const arrow::TimestampArray&>(array);
  for (int64_t row = 0; row < stamps.length(); ++row) {
    if (stamps.IsValid(row) && stamps.Value(row) % 1000 != 0) return true;
  }
  return false;
}

class ParquetReader final : public FileReader {
 public:
  ParquetReader(const std::string& path, const InputOptions& options) : options_(options) {
    parquet::ReaderProperties properties;
    properties.enable_buffered_stream();
    properties.set_buffer_size(1 << 18);
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrow_properties;
    arrow_properties.set_pre_buffer(false);
    arrow_properties.set_smallest_decimal_enabled(true);
    // As nanoseconds, Spark's timestamps would overflow outside the years 1677 to 2262.
    arrow_properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    check_parquet(builder.OpenFile(path, /*memory_map=*/false, properties));
    check_parquet(builder.properties(arrow_properties)->Build(&file_));
    for (const auto& field : file_->manifest().schema_fields) columns_.push_back(column_of(field));
  }

  const std::vector<Column>& columns() const override { return columns_; }
  std::vector<Column> infer_columns() override { return columns_; }

  void start(std::span<const size_t> places, std::span<const Column> /*targets*/) override {
    std::vector<int> leaves;
    for (const size_t place : places) {
      const parquet::arrow::SchemaField& field = file_->manifest().schema_fields[place];
      const Column& column = columns_[place];
      Output& output = outputs_.emplace_back(column.name, VectorBuffer(column.type));
      if (column.type.is_point_in_time() &&
          leaf_of(field).physical_type() == parquet::Type::INT96) {
        output.int96.emplace(*file_->parquet_reader(), field.column_index);
      } else {
        add_leaves(field, leaves);
      }
    }
    const auto metadata = file_->parquet_reader()->metadata();
    int64_t bytes = 0;
    std::vector<int> groups(metadata->num_row_groups());
    std::ranges::iota(groups, 0);
    for (const int group : groups) {
      total_rows_ += metadata->RowGroup(group)->num_rows();
      bytes += metadata->RowGroup(group)->total_byte_size();
    }
    const int64_t row_bytes = std::max<int64_t>(bytes / std::max<int64_t>(total_rows_, 1), 1);
    file_->set_batch_size(
        std::clamp<int64_t>(kParquetBatchBytes / row_bytes, 1, kParquetBatchRows));
    stream_ = check(file_->GetRecordBatchReader(groups, leaves));
  }

  const Batch* next() override {
    first_row_ += static_cast<int64_t>(std::exchange(batch_, {}).size);
    check_parquet(stream_->ReadNext(&rows_));
    if (!rows_) {
      if (first_row_ == total_rows_) return nullptr;
      check_parquet(arrow::Status::Invalid(first_row_, " of its ", total_rows_, " rows are there"));
    }
    check_parquet(rows_->ValidateFull());
    batch_.size = rows_->num_rows();
    int next_array = 0;
    for (Output& output : outputs_) {
      bool lost_nanoseconds = false;
      if (output.int96) {
        lost_nanoseconds = output.int96->read(batch_.size, output.values);
      } else {
        const auto array = rows_->column(next_array++);
        import_array(*array, output.values);
        lost_nanoseconds = has_nanoseconds(*array);
      }
      if (lost_nanoseconds) {
        options_.warn(absl::StrCat("column \"", output.name, "\": times are cut to microseconds"));
      }
      batch_.columns.push_back(output.values.vector());
    }
    options_.progress(static_cast<double>(first_row_) / static_cast<double>(total_rows_ + 1));
    return &batch_;
  }

  std::string locate(size_t row) const override {
    return absl::StrCat("row ", first_row_ + row + 1);
  }

 private:
  struct Output {
    std::string name;
    VectorBuffer values;
    std::optional<Int96Column> int96;
  };

  const parquet::ColumnDescriptor& leaf_of(const parquet::arrow::SchemaField& field) const {
    return *file_->manifest().descr->Column(field.column_index);
  }

  // Arrow gives intervals and UUIDs as bare bytes.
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
  check_parquet(builder.OpenFile(path));
  return std::max<int64_t>(builder.raw_reader()->metadata()->num_rows(), 0);
}

}  // namespace sextant
