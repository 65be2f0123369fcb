#include "statsstore/store/format.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/types/decimal.h"
#include "optimizer/types/error.h"
#include "optimizer/wire/catalog_message.h"
#include "optimizer/wire/engine_catalog_message.h"
#include "optimizer/wire/profile_message.h"

namespace sextant {
namespace {

template <typename Message>
Message parse_stored(std::string_view bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) {
    throw Error(ErrorCode::DataLoss,
                absl::StrCat("the catalog holds a damaged ", message.GetTypeName()));
  }
  return message;
}

// Text that is not UTF-8 can be written but not read back, and would keep the store from opening.
template <typename Message>
std::string readable_bytes(const Message& message) {
  std::string bytes = message.SerializeAsString();
  if (!Message().ParseFromString(bytes)) {
    throw Error(ErrorCode::InvalidArgument, "names and definitions must be valid UTF-8");
  }
  return bytes;
}

// Whether a decimal type must have been declared by a user. Type inference chooses only the
// precisions 18 and 38.
bool has_declared_digits(DataType type) {
  return type.id == TypeId::Decimal && type.precision != kMaxInt64DecimalDigits &&
         type.precision != kMaxDecimalDigits;
}

}  // namespace

std::string table_key(uint64_t table_id) {
  return absl::StrCat(kTablePrefix, absl::Hex(table_id, absl::kZeroPad16));
}

std::string view_key(const QualifiedName& name) {
  return std::string(kViewPrefix) + name.catalog + '\0' + name.schema + '\0' + name.name;
}

std::string record_key(uint64_t table_id, std::string_view name) {
  return absl::StrCat(kRecordPrefix, absl::Hex(table_id, absl::kZeroPad16), name);
}

std::string encode(const StoreHeader& header) {
  store::v1::Header message;
  message.set_format(header.format);
  message.set_catalog_version(header.catalog_version);
  message.set_last_table_id(header.last_table_id);
  message.set_store_id(header.store_id);
  message.set_digest(header.digest);
  message.set_last_file_id(header.last_file_id);
  return message.SerializeAsString();
}

StoreHeader decode_header(std::string_view bytes) {
  const auto message = parse_stored<store::v1::Header>(bytes);
  return {message.format(),   message.catalog_version(), message.last_table_id(),
          message.store_id(), message.digest(),          message.last_file_id()};
}

void write_stored_table(const Table& table, store::v1::Table& message) {
  message.set_id(table.id);
  message.set_provisional(table.provisional);
  message.set_last_column_id(table.last_column_id);
  write_table(table, *message.mutable_declaration());
  for (const Column& column : table.columns) {
    store::v1::Table::Column& stored = *message.add_columns();
    stored.set_id(column.id);
    stored.set_next_identity(column.next_identity);
    stored.set_tells_inference(true);
  }
  write_order(table, table.row_order, *message.mutable_row_order());
  for (const std::shared_ptr<const DataFile>& file : table.files) {
    store::v1::Table::DataFile& stored = *message.add_files();
    stored.set_id(file->id);
    stored.set_rows(file->rows);
    stored.set_bytes(file->bytes);
    if (file->checksum) stored.set_checksum(*file->checksum);
  }
}

Table read_stored_table(const store::v1::Table& message) {
  if (message.columns_size() != message.declaration().columns_size()) {
    throw Error(ErrorCode::DataLoss, "the catalog holds a damaged table");
  }
  Table table = read_table(message.declaration());
  table.id = message.id();
  table.provisional = message.provisional();
  table.last_column_id = message.last_column_id();
  // Older records do not say whether a column's type was inferred. It is assumed to be if a load
  // could have created the table, which means an owned table without a sort order or an identity
  // column.
  const bool may_be_inferred = table.kind == TableKind::Owned && table.sort_order.empty() &&
                               std::ranges::none_of(table.columns, &Column::identity);
  for (int i = 0; i < message.columns_size(); ++i) {
    table.columns[i].id = message.columns(i).id();
    table.last_column_id = std::max(table.last_column_id, table.columns[i].id);
    table.columns[i].next_identity = message.columns(i).next_identity();
    if (!message.columns(i).tells_inference())
      table.columns[i].inferred = may_be_inferred && !has_declared_digits(table.columns[i].type);
  }
  table.row_order = read_order(table, message.row_order());
  for (const store::v1::Table::DataFile& file : message.files()) {
    const auto checksum = file.has_checksum() ? std::optional(file.checksum()) : std::nullopt;
    table.files.push_back(
        std::make_shared<const DataFile>(file.id(), file.rows(), file.bytes(), checksum));
  }
  return table;
}

std::string encode(const Table& table) {
  store::v1::Table message;
  write_stored_table(table, message);
  return readable_bytes(message);
}

Table decode_table(std::string_view bytes) {
  return read_stored_table(parse_stored<store::v1::Table>(bytes));
}

std::string encode(const View& view) {
  v1::View message;
  write_view(view, message);
  return readable_bytes(message);
}

View decode_view(std::string_view bytes) { return read_view(parse_stored<v1::View>(bytes)); }

std::string encode(const DeclaredFunction& function) {
  v1::Function message;
  write_function(function, message);
  return readable_bytes(message);
}

DeclaredFunction decode_function(std::string_view bytes) {
  return read_function(parse_stored<v1::Function>(bytes));
}

std::string encode(const EngineCatalog& catalog) {
  v1::EngineCatalog message;
  write_engine_catalog(catalog, message);
  return readable_bytes(message);
}

EngineCatalog decode_engine_catalog(std::string_view bytes) {
  return read_engine_catalog(parse_stored<v1::EngineCatalog>(bytes));
}

std::string encode(const EngineProfile& profile) {
  v1::Profile message;
  write_profile(profile, message);
  return readable_bytes(message);
}

EngineProfile decode_profile(std::string_view bytes) {
  return read_profile(parse_stored<v1::Profile>(bytes));
}

}  // namespace sextant
