#include "optimizer/sql/parse/type_names.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <vector>

#include "optimizer/catalog/near_miss.h"

namespace sextant::sql {
namespace {

const absl::flat_hash_map<std::string_view, DataType>& types_by_word() {
  static const auto kTypes = [] {
    absl::flat_hash_map<std::string_view, DataType> types;
    const auto add = [&](DataType type, std::initializer_list<std::string_view> words) {
      for (const std::string_view word : words) types.emplace(word, type);
    };
    add(kBool, {"boolean", "bool"});
    add(kInt16, {"smallint", "int2", "tinyint", "smallserial"});
    add(kInt32, {"integer", "int", "int4", "mediumint", "serial"});
    add(kInt64, {"bigint", "int8", "bigserial"});
    add(kPlainNumeric, {"numeric", "decimal", "dec"});
    add(kFloat32, {"real", "float4"});
    add(kFloat64, {"double", "float", "float8"});
    add(kString, {"text", "varchar", "char", "character", "bpchar", "nchar", "nvarchar", "string",
                  "tinytext", "mediumtext", "longtext"});
    add(kBinary, {"bytea", "binary", "varbinary", "blob", "tinyblob", "mediumblob", "longblob"});
    add(kDate, {"date"});
    add(kTime, {"time"});
    add(kTimestamp, {"timestamp", "datetime"});
    add(kTimestampTz, {"timestamptz"});
    add(kInterval, {"interval"});
    return types;
  }();
  return kTypes;
}

}  // namespace

std::optional<DataType> type_named(std::string_view word) {
  const auto found = types_by_word().find(word);
  return found == types_by_word().end() ? std::nullopt : std::optional(found->second);
}

std::string type_hint(std::string_view written) {
  std::vector<std::string_view> words;
  for (const auto& [word, type] : types_by_word()) words.push_back(word);
  std::ranges::sort(words);
  NearMiss near_miss(written);
  for (const std::string_view word : words) near_miss.consider(word);
  return near_miss.hint();
}

}  // namespace sextant::sql
