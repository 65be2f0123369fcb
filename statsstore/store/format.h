#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "optimizer/catalog/declared_function.h"
#include "optimizer/catalog/engine_catalog.h"
#include "optimizer/catalog/engine_profile.h"
#include "optimizer/catalog/table.h"
#include "sextant/store/v1/store.pb.h"

// The keys and values of the store; the messages are those of sextant.store.v1.
//
//   h                                Header
//   t <table id>                     Table
//   v <catalog> 0 <schema> 0 <name>  sextant.v1.View
//   f <name>                         sextant.v1.Function
//   e <dialect> / <database>         sextant.v1.EngineCatalog
//   p <name>                         sextant.v1.Profile
//   r <table id> <name>              a record of that table
//
// An id is 16 hexadecimal digits. Decoding throws DataLoss.
//
// Format 1 has no witness, no checksums of data files, and no header fields after `last_table_id`.

namespace sextant {

inline constexpr uint32_t kStoreFormat = 2;

inline constexpr std::string_view kHeaderKey = "h";
inline constexpr std::string_view kTablePrefix = "t";
inline constexpr std::string_view kViewPrefix = "v";
inline constexpr std::string_view kFunctionPrefix = "f";
inline constexpr std::string_view kEngineCatalogPrefix = "e";
inline constexpr std::string_view kProfilePrefix = "p";
inline constexpr std::string_view kRecordPrefix = "r";

std::string table_key(uint64_t table_id);
std::string view_key(const QualifiedName& name);
std::string record_key(uint64_t table_id, std::string_view name);

struct StoreHeader {
  uint32_t format = kStoreFormat;
  uint64_t catalog_version = 0;
  uint64_t last_table_id = 0;
  uint64_t store_id = 0;
  uint64_t digest = 0;
  uint64_t last_file_id = 0;
};

void write_stored_table(const Table& table, store::v1::Table& message);
Table read_stored_table(const store::v1::Table& message);

std::string encode(const StoreHeader& header);
std::string encode(const Table& table);
std::string encode(const View& view);
std::string encode(const DeclaredFunction& function);
std::string encode(const EngineCatalog& catalog);
std::string encode(const EngineProfile& profile);
StoreHeader decode_header(std::string_view bytes);
Table decode_table(std::string_view bytes);
View decode_view(std::string_view bytes);
DeclaredFunction decode_function(std::string_view bytes);
EngineCatalog decode_engine_catalog(std::string_view bytes);
EngineProfile decode_profile(std::string_view bytes);

}  // namespace sextant
