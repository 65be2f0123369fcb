#include "exec/storage/tables/column_decoding.h"

#include <arrow/array/array_dict.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <array>
#include <functional>

#include "exec/data/huge_pages.h"
#include "exec/storage/formats/arrow_import.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

// Decodes the column into `out`, which already has its final size. Parquet returns each run's
// values with the NULLs left out, and marks each NULL by a definition level of 0.
template <typename Physical, typename To, typename Convert = std::identity>
void decode_runs(parquet::ColumnReader& column, VectorBuffer& out, Convert convert = {}) {
  constexpr size_t kRunRows = 1024;
  auto& reader = static_cast<parquet::TypedColumnReader<Physical>&>(column);
  std::array<int16_t, kRunRows> levels{};
  std::array<typename Physical::c_type, kRunRows> run{};
  To* values = out.values<To>();
  for (size_t first = 0; first < out.size();) {
    int64_t valid = 0;
    const auto wanted = static_cast<int64_t>(std::min(kRunRows, out.size() - first));
    const int64_t rows = reader.ReadBatch(wanted, levels.data(), nullptr, run.data(), &valid);
    if (rows <= 0) throw Error(ErrorCode::DataLoss, "a column ends early");
    if (valid == rows) {
      std::transform(run.begin(), run.begin() + rows, values + first, convert);
    } else {
      for (int64_t row = 0, next = 0; row < rows; ++row) {
        if (levels[row] == 0) {
          out.set_null(first + row);
        } else {
          values[first + row] = convert(run[next++]);
        }
      }
    }
    first += rows;
  }
}

VectorBuffer owned_values(const arrow::Array& array, DataType type) {
  VectorBuffer kept(type, exec::huge_pages());
  if (type.representation() != Representation::String) {
    import_array(array, kept);
    return kept;
  }
  VectorBuffer views(type);
  import_array(array, views);
  kept.append(views.vector());
  return kept;
}

exec::DecodedColumn decode_dictionary(const arrow::DictionaryArray& array, DataType type) {
  const auto* indices = array.data()->GetValues<uint32_t>(1);
  exec::DecodedColumn column{.entries = owned_values(*array.dictionary(), type),
                             .indices{indices, indices + array.length(), exec::huge_pages()}};
  if (array.null_count() > 0) {
    for (int64_t row = 0; row < array.length(); ++row) {
      if (array.IsNull(row)) column.indices[row] = static_cast<uint32_t>(column.entries.size());
    }
    column.entries.append_nulls(1);
  }
  if (column.entries.size() * 2 <= column.indices.size()) return column;
  VectorBuffer flat(type, exec::huge_pages());
  flat.append(column.vector());
  return {.entries = std::move(flat)};
}

}  // namespace

std::optional<exec::DecodedColumn> decode_directly(parquet::RowGroupReader& group, int leaf,
                                                   DataType type) {
  const parquet::Type::type physical = group.metadata()->schema()->Column(leaf)->physical_type();
  const auto is = [&](parquet::Type::type stored, Representation held) {
    return physical == stored && type.representation() == held;
  };
  VectorBuffer out(type, exec::huge_pages());
  const auto start = [&] {
    out.reset(group.metadata()->num_rows());
    return group.Column(leaf);
  };
  if (is(parquet::Type::INT32, Representation::Int32)) {
    decode_runs<parquet::Int32Type, int32_t>(*start(), out);
  } else if (is(parquet::Type::INT32, Representation::Int64)) {
    decode_runs<parquet::Int32Type, int64_t>(*start(), out);
  } else if (is(parquet::Type::INT64, Representation::Int64)) {
    decode_runs<parquet::Int64Type, int64_t>(*start(), out);
  } else if (is(parquet::Type::BYTE_ARRAY, Representation::String)) {
    decode_runs<parquet::ByteArrayType, StringRef>(*start(), out, [&](parquet::ByteArray text) {
      return out.heap().store(static_cast<std::string_view>(text));
    });
  } else {
    return {};
  }
  clamp_to_calendar(out);
  return exec::DecodedColumn{.entries = std::move(out)};
}

exec::DecodedColumn decode_array(const arrow::Array& array, DataType type) {
  if (array.type_id() == arrow::Type::DICTIONARY)
    return decode_dictionary(static_cast<const arrow::DictionaryArray&>(array), type);
  return {.entries = owned_values(array, type)};
}

}  // namespace sextant
