#include "exec/storage/tables/parquet_codec.h"

#include <absl/strings/str_cat.h>
#include <arrow/chunked_array.h>
#include <arrow/io/buffered.h>
#include <arrow/io/file.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/metadata.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "exec/storage/formats/arrow_export.h"
#include "exec/storage/formats/arrow_import.h"
#include "exec/storage/formats/arrow_status.h"
#include "exec/storage/tables/column_decoding.h"

namespace sextant {
namespace {

// Once a string column's dictionary outgrows this, Parquet writes the rest of the column without
// one.
constexpr int64_t kMaxDictionaryBytes = 128 << 10;

std::shared_ptr<arrow::DataType> stored_type(DataType type) {
  if (type == kInterval) return arrow::fixed_size_binary(sizeof(Interval));
  return export_type(type, Decimals::Narrow);
}

std::shared_ptr<arrow::Schema> stored_schema(std::span<const Column> columns) {
  arrow::FieldVector fields;
  for (const Column& column : columns) {
    fields.push_back(
        arrow::field(column.name, stored_type(column.type), /*nullable=*/!column.not_null,
                     arrow::key_value_metadata({"PARQUET:field_id"}, {absl::StrCat(column.id)})));
  }
  return arrow::schema(std::move(fields));
}

std::shared_ptr<parquet::WriterProperties> writer_properties(std::span<const Column> columns) {
  parquet::WriterProperties::Builder builder;
  builder.disable_dictionary()->dictionary_pagesize_limit(kMaxDictionaryBytes);
  builder.disable_statistics()->disable_write_page_index();
  builder.set_size_statistics_level(parquet::SizeStatisticsLevel::None);
  builder.enable_page_checksum()->enable_store_decimal_as_integer();
  builder.compression(parquet::Compression::LZ4);
  for (const Column& column : columns) {
    const Representation representation = column.type.representation();
    if (representation == Representation::String) {
      builder.enable_dictionary(column.name);
    } else if (representation == Representation::Int32 || representation == Representation::Int64) {
      builder.encoding(column.name, parquet::Encoding::DELTA_BINARY_PACKED);
    }
  }
  return builder.build();
}

bool is_all_dictionary(const parquet::ColumnChunkMetaData& chunk) {
  return chunk.has_dictionary_page() &&
         std::ranges::all_of(chunk.encoding_stats(), [](const parquet::PageEncodingStats& pages) {
           return pages.page_type == parquet::PageType::DICTIONARY_PAGE ||
                  pages.encoding == parquet::Encoding::RLE_DICTIONARY;
         });
}

}  // namespace

uint64_t write_parquet(const std::string& path, std::span<const Column> columns,
                       const Batch& rows) {
  constexpr ErrorCode kRefused = ErrorCode::Unavailable;
  arrow::MemoryPool* pool = arrow::default_memory_pool();
  const auto schema = stored_schema(columns);
  const auto file = check(arrow::io::FileOutputStream::Open(path), kRefused);
  const auto sink = check(arrow::io::BufferedOutputStream::Create(1 << 20, pool, file), kRefused);
  const auto writer = check(
      parquet::arrow::FileWriter::Open(*schema, pool, sink, writer_properties(columns)), kRefused);
  check(writer->NewRowGroup(), kRefused);
  for (int i = 0; i < schema->num_fields(); ++i) {
    const auto array = export_vector(rows.columns[i], schema->field(i)->type());
    check(writer->WriteColumnChunk(*array), kRefused);
  }
  check(writer->Close(), kRefused);
  check(sink->Flush(), kRefused);
  if (fsync(file->file_descriptor()) != 0) {
    throw Error(kRefused, std::generic_category().message(errno));
  }
  const int64_t bytes = check(sink->Tell(), kRefused);
  check(sink->Close(), kRefused);
  return bytes;
}

ParquetFile::ParquetFile(const std::string& path, uint32_t rows) try : rows_(rows) {
  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.OpenFile(path, /*memory_map=*/false, properties), ErrorCode::DataLoss);
  const auto metadata = builder.raw_reader()->metadata();
  if (metadata->num_row_groups() != 1) throw Error(ErrorCode::DataLoss, "it is some other file");

  parquet::ArrowReaderProperties arrow_properties;
  arrow_properties.set_pre_buffer(false);
  arrow_properties.set_smallest_decimal_enabled(true);
  const auto group = metadata->RowGroup(0);
  for (int i = 0; i < metadata->num_columns(); ++i) {
    places_.emplace(metadata->schema()->Column(i)->schema_node()->field_id(), i);
    arrow_properties.set_read_dictionary(i, is_all_dictionary(*group->ColumnChunk(i)));
  }
  reader_ = check(builder.properties(arrow_properties)->Build(), ErrorCode::DataLoss);
} catch (const parquet::ParquetException& error) {
  throw Error(ErrorCode::DataLoss, error.what());
}

ParquetFile::~ParquetFile() = default;

exec::DecodedColumn ParquetFile::read(const Column& column) const try {
  const auto place = places_.find(column.id);
  if (place == places_.end()) {
    throw Error(ErrorCode::DataLoss, absl::StrCat("it has no column \"", column.name, "\""));
  }
  const arrow::DataType& found = *reader_->manifest().schema_fields.at(place->second).field->type();
  const std::shared_ptr<arrow::DataType> wanted = stored_type(column.type);
  const auto group = reader_->parquet_reader()->RowGroup(0);
  if (group->metadata()->num_rows() != rows_ || import_type(found) != import_type(*wanted)) {
    throw Error(ErrorCode::DataLoss, "it is some other file");
  }
  if (found.Equals(wanted) || column.type.id == TypeId::Decimal) {
    if (auto decoded = decode_directly(*group, place->second, column.type))
      return std::move(*decoded);
  }
  std::shared_ptr<arrow::ChunkedArray> chunks;
  check(reader_->ReadColumn(place->second, &chunks), ErrorCode::DataLoss);
  if (chunks->num_chunks() != 1 || chunks->length() != rows_)
    throw Error(ErrorCode::DataLoss, "its pages do not hold the rows that its footer counts");
  return decode_array(*chunks->chunk(0), column.type);
} catch (const parquet::ParquetException& error) {
  throw Error(ErrorCode::DataLoss, error.what());
}

}  // namespace sextant
