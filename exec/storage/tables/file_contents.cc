#include "exec/storage/tables/file_contents.h"

#include <arrow/io/file.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/exception.h>
#include <parquet/metadata.h>
#include <xxhash.h>

#include <fstream>
#include <memory>

#include "exec/storage/formats/arrow_import.h"
#include "exec/storage/formats/arrow_status.h"
#include "exec/storage/tables/parquet_codec.h"

namespace sextant {

uint64_t checksum_of(const std::filesystem::path& path) {
  const auto file = check(arrow::io::ReadableFile::Open(path), ErrorCode::DataLoss);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash(XXH3_createState(),
                                                                      XXH3_freeState);
  XXH3_64bits_reset(hash.get());
  std::vector<char> chunk(size_t{64} << 10U);
  while (const int64_t count =
             check(file->Read(std::ssize(chunk), chunk.data()), ErrorCode::DataLoss)) {
    XXH3_64bits_update(hash.get(), chunk.data(), count);
  }
  return XXH3_64bits_digest(hash.get());
}

void check_contents(const std::filesystem::path& path, const DataFile& file,
                    std::span<const Column> columns) {
  std::error_code failure;
  const uintmax_t bytes = std::filesystem::file_size(path, failure);
  if (failure) throw Error(ErrorCode::DataLoss, failure.message());
  if (bytes != file.bytes || (file.checksum && checksum_of(path) != *file.checksum)) {
    throw Error(ErrorCode::DataLoss, "its contents have changed since it was written");
  }
  if (file.checksum || columns.empty()) return;
  const ParquetFile opened(path, file.rows);
  for (const Column& column : columns) opened.read(column);
}

bool is_finished(const std::filesystem::path& path) {
  constexpr std::string_view kMagic = "PAR1";
  std::ifstream file(path, std::ios::binary);
  // A file that cannot be opened may well be complete, so it must not be taken for a partial write.
  if (!file) return true;
  std::string last(kMagic.size(), '\0');
  file.seekg(-std::ssize(last), std::ios::end).read(last.data(), std::ssize(last));
  return last == kMagic;
}

FileShape shape_of(const std::filesystem::path& path) try {
  parquet::arrow::FileReaderBuilder builder;
  check(builder.OpenFile(path), ErrorCode::DataLoss);
  const auto metadata = builder.raw_reader()->metadata();
  std::shared_ptr<arrow::Schema> schema;
  check(check(builder.Build(), ErrorCode::DataLoss)->GetSchema(&schema), ErrorCode::DataLoss);
  if (metadata->num_rows() < 1 || metadata->num_rows() > kMaxDataFileRows ||
      schema->num_fields() != metadata->num_columns()) {
    throw Error(ErrorCode::DataLoss, "it is some other file");
  }
  FileShape shape{.rows = static_cast<uint32_t>(metadata->num_rows())};
  for (int i = 0; i < schema->num_fields(); ++i) {
    const arrow::Field& field = *schema->field(i);
    const bool is_interval = field.type()->id() == arrow::Type::FIXED_SIZE_BINARY;
    shape.columns.push_back(
        {.name = field.name(),
         .type = is_interval ? kInterval : import_type(*field.type()),
         .id = static_cast<uint32_t>(metadata->schema()->Column(i)->schema_node()->field_id())});
  }
  return shape;
} catch (const parquet::ParquetException& error) {
  throw Error(ErrorCode::DataLoss, error.what());
}

}  // namespace sextant
