#include "optimizer/wire/statistics_message.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <utility>

#include "optimizer/catalog/column_type.h"
#include "optimizer/catalog/near_miss.h"
#include "optimizer/catalog/row_sample.h"
#include "optimizer/catalog/snapshot.h"
#include "optimizer/types/error.h"
#include "optimizer/wire/value_message.h"

namespace sextant {
namespace {

using google::protobuf::util::TimeUtil;
using SampleMessage = v1::ColumnStatistics::Sample;

static_assert(static_cast<int>(Trend::Rolling) == v1::ColumnStatistics::TREND_ROLLING);

[[noreturn]] void refuse_statistics(const std::string& why) {
  throw Error(ErrorCode::InvalidArgument, why);
}

std::string column_key(const Column& column, ColumnKeys keys) {
  return keys == ColumnKeys::Names ? column.name : absl::StrCat(column.id);
}

class ColumnFinder {
 public:
  ColumnFinder(const Table& table, ColumnKeys keys) : table_(table), keys_(keys) {
    for (Ordinal i = 0; i < table.columns.size(); ++i) {
      const std::string key = column_key(table.columns[i], keys);
      exact_.emplace(key, i);
      folded_.emplace(absl::AsciiStrToLower(key), i);
    }
  }

  // Stored statistics may refer to a column that has since been dropped.
  bool is_dropped(const std::string& key) const {
    return keys_ == ColumnKeys::Ids && !exact_.contains(key);
  }

  Ordinal operator()(const std::string& key) const {
    if (const auto found = exact_.find(key); found != exact_.end()) return found->second;
    const auto found = folded_.find(absl::AsciiStrToLower(key));
    if (found != folded_.end()) return found->second;
    NearMiss near_miss(key);
    for (const Column& column : table_.columns) near_miss.consider(column.name);
    throw Error(ErrorCode::NotFound,
                absl::StrCat("table \"", display_name(table_.name), "\" has no column \"", key,
                             "\"", near_miss.hint()));
  }

 private:
  const Table& table_;
  ColumnKeys keys_;
  absl::flat_hash_map<std::string, Ordinal> exact_;
  absl::flat_hash_map<std::string, Ordinal> folded_;
};

void write_untyped(const Value& value, v1::Value& out) {
  write_value(value, out);
  out.clear_type();
}

Value read_column_value(const v1::Value& message, DataType type) {
  Value value = read_value(message, type);
  if (value.type() == type) return value;
  return value.is_null() ? Value::null(type) : Value::parse(type, value.to_string());
}

void write_sketch(const DistinctSketch& sketch, v1::DistinctSketch& out) {
  out.set_algorithm(v1::DistinctSketch::ALGORITHM_LOWEST_XXH3_64);
  if (!sketch.complete()) out.set_limit(sketch.limit);
  out.mutable_hashes()->Assign(sketch.hashes.begin(), sketch.hashes.end());
  out.mutable_rows()->Assign(sketch.rows.begin(), sketch.rows.end());
}

DistinctSketch read_sketch(const v1::DistinctSketch& message) {
  if (message.algorithm() != v1::DistinctSketch::ALGORITHM_LOWEST_XXH3_64) {
    refuse_statistics("a sketch must name its algorithm, which is ALGORITHM_LOWEST_XXH3_64");
  }
  return {message.has_limit() ? message.limit() : UINT64_MAX,
          {message.hashes().begin(), message.hashes().end()},
          {message.rows().begin(), message.rows().end()}};
}

bool is_sampled_as_integer(DataType type) { return type.representation() <= Representation::Int64; }

void write_sample(const Vector& values, SampleMessage& out) {
  const DataType type = values.type();
  bool has_null = false;
  for (size_t row = 0; row < values.size(); ++row) {
    out.add_is_null(values.is_null(row));
    has_null = has_null || values.is_null(row);
    if (values.is_null(row)) continue;
    switch (type.representation()) {
      case Representation::Bool: out.add_integers(values.at<uint8_t>(row)); break;
      case Representation::Int32: out.add_integers(values.at<int32_t>(row)); break;
      case Representation::Int64: out.add_integers(values.at<int64_t>(row)); break;
      case Representation::Float64: out.add_floats(values.at<double>(row)); break;
      default: out.add_texts(values.value(row).to_string());
    }
  }
  if (!has_null) out.clear_is_null();
}

Value sampled_integer(DataType type, int64_t number) {
  if (type == kBool) return Value::boolean(number != 0);
  return type.id == TypeId::Decimal ? Value::decimal(type, number) : Value::integer(type, number);
}

VectorBuffer read_sample(const SampleMessage& message, DataType type) {
  int count = message.texts_size();
  if (is_sampled_as_integer(type)) count = message.integers_size();
  if (type.is_float()) count = message.floats_size();
  const bool all_present = message.is_null().empty();
  if (count != message.integers_size() + message.floats_size() + message.texts_size() ||
      (!all_present && std::ranges::count(message.is_null(), false) != count)) {
    refuse_statistics(absl::StrCat("the sample needs one value of type ", type.name(),
                                   " for each row that is not NULL"));
  }
  if (!message.integers().empty()) {
    // Printing and parsing the extremes refuses values that are outside the type's range.
    const auto [least, greatest] = std::ranges::minmax(message.integers());
    for (const int64_t extreme : {least, greatest}) {
      if (type.representation() == Representation::Int32 && !std::in_range<int32_t>(extreme)) {
        refuse_statistics(absl::StrCat("the sampled ", extreme, " is no ", type.name()));
      }
      Value::parse(type, sampled_integer(type, extreme).to_string());
    }
  }
  VectorBuffer values(type);
  for (int row = 0, next = 0; row < (all_present ? count : message.is_null_size()); ++row) {
    if (!all_present && message.is_null(row)) {
      values.append_nulls(1);
    } else if (is_sampled_as_integer(type)) {
      values.append(sampled_integer(type, message.integers(next++)));
    } else if (type.is_float()) {
      values.append(Value::floating(type, message.floats(next++)));
    } else {
      values.append(Value::parse(type, message.texts(next++)));
    }
  }
  return values;
}

void write_column_statistics(const ColumnStatistics& column, v1::ColumnStatistics& out) {
  if (column.nulls) out.set_nulls(*column.nulls);
  if (column.distinct) out.set_distinct(*column.distinct);
  if (column.width) out.set_width(*column.width);
  if (column.min) write_untyped(*column.min, *out.mutable_min());
  if (column.max) write_untyped(*column.max, *out.mutable_max());
  for (const auto& [value, rows] : column.frequent_values) {
    auto& frequent = *out.add_frequent_values();
    write_untyped(value, *frequent.mutable_value());
    frequent.set_rows(rows);
  }
  for (const auto& [upper, rows] : column.histogram) {
    auto& bucket = *out.add_histogram();
    write_untyped(upper, *bucket.mutable_upper());
    bucket.set_rows(rows);
  }
  if (column.sketch) write_sketch(*column.sketch, *out.mutable_sketch());
  for (const auto [slot, rows] : column.timeline) {
    out.mutable_timeline()->add_slots(slot);
    out.mutable_timeline()->add_rows(rows);
  }
  out.set_trend(static_cast<v1::ColumnStatistics::Trend>(column.trend));
}

ColumnStatistics read_column_statistics(const v1::ColumnStatistics& message, DataType type,
                                        bool is_comparable) {
  ColumnStatistics column;
  if (message.has_nulls()) column.nulls = message.nulls();
  if (message.has_distinct()) column.distinct = message.distinct();
  if (message.has_width()) column.width = message.width();
  if (!is_comparable) return column;
  if (message.has_min()) column.min = read_column_value(message.min(), type);
  if (message.has_max()) column.max = read_column_value(message.max(), type);
  for (const auto& frequent : message.frequent_values()) {
    column.frequent_values.push_back({read_column_value(frequent.value(), type), frequent.rows()});
  }
  for (const auto& bucket : message.histogram()) {
    column.histogram.push_back({read_column_value(bucket.upper(), type), bucket.rows()});
  }
  if (message.has_sketch()) column.sketch = read_sketch(message.sketch());
  const auto& timeline = message.timeline();
  if (timeline.slots_size() != timeline.rows_size()) {
    refuse_statistics("the timeline needs a count for each slot");
  }
  for (int i = 0; i < timeline.slots_size(); ++i) {
    column.timeline.push_back({timeline.slots(i), timeline.rows(i)});
  }
  if (v1::ColumnStatistics::Trend_IsValid(message.trend())) {
    column.trend = static_cast<Trend>(message.trend());
  }
  return column;
}

void add_to_sample(RowSample& sample, Ordinal ordinal, VectorBuffer values) {
  if (sample.size != 0 && values.size() != sample.size) {
    refuse_statistics("the samples of all columns must have the same rows");
  }
  sample.size = values.size();
  sample.columns[ordinal] = std::move(values);
}

}  // namespace

void write_moment(int64_t moment, google::protobuf::Timestamp& out) {
  out = TimeUtil::MicrosecondsToTimestamp(moment);
}

int64_t read_moment(const google::protobuf::Timestamp& message) {
  if (!TimeUtil::IsTimestampValid(message)) {
    refuse_statistics("observed_at must lie in the years 1 to 9999");
  }
  return TimeUtil::TimestampToMicroseconds(message);
}

void write_statistics(const TableStatistics& statistics, const Table& table,
                      v1::TableStatistics& out, ColumnKeys keys) {
  if (statistics.rows) out.set_rows(*statistics.rows);
  if (statistics.row_width) out.set_row_width(*statistics.row_width);
  if (statistics.bytes) out.set_bytes(*statistics.bytes);
  if (statistics.observed_at != 0) write_moment(statistics.observed_at, *out.mutable_observed_at());
  out.set_source(statistics.source);
  for (Ordinal i = 0; i < statistics.columns.size(); ++i) {
    v1::ColumnStatistics column;
    write_column_statistics(statistics.columns[i], column);
    if (statistics.sample && statistics.sample->has(i)) {
      write_sample(statistics.sample->columns[i].vector(), *column.mutable_sample());
      if (const auto& rare = statistics.sample->rare; rare && rare->has(i))
        write_sample(rare->columns[i].vector(), *column.mutable_rare_rows());
    }
    if (column.ByteSizeLong() > 0) {
      (*out.mutable_columns())[column_key(table.columns[i], keys)] = std::move(column);
    }
  }
  for (const ColumnGroup& group : statistics.groups) {
    auto& message = *out.add_groups();
    for (const Ordinal i : group.columns) message.add_columns(column_key(table.columns[i], keys));
    message.set_distinct(group.distinct);
    if (group.sketch) write_sketch(*group.sketch, *message.mutable_sketch());
  }
}

TableStatistics read_statistics(const v1::TableStatistics& message, const Table& table,
                                ColumnKeys keys) {
  TableStatistics statistics{.source = message.source()};
  if (message.has_rows()) statistics.rows = message.rows();
  if (message.has_row_width()) statistics.row_width = message.row_width();
  if (message.has_bytes()) statistics.bytes = message.bytes();
  if (message.has_observed_at()) statistics.observed_at = read_moment(message.observed_at());

  const ColumnFinder find(table, keys);
  statistics.columns.resize(table.columns.size());
  std::vector<bool> described(table.columns.size());
  RowSample sample;
  RowSample rare;
  sample.columns.resize(table.columns.size());
  rare.columns.resize(table.columns.size());
  for (const auto& [key, column] : message.columns()) {
    if (find.is_dropped(key)) continue;
    const Ordinal i = find(key);
    const DataType type = table.columns[i].type;
    try {
      if (described[i]) refuse_statistics("it is described twice");
      described[i] = true;
      statistics.columns[i] =
          read_column_statistics(column, type, has_comparable_values(table.columns[i]));
      if (column.has_sample() && type != kOpaque)
        add_to_sample(sample, i, read_sample(column.sample(), type));
      if (column.has_rare_rows() && type != kOpaque)
        add_to_sample(rare, i, read_sample(column.rare_rows(), type));
    } catch (const Error& error) {
      refuse_statistics(absl::StrCat("bad statistics for table \"", display_name(table.name),
                                     "\", column \"", table.columns[i].name, "\": ", error.what()));
    }
  }
  if (rare.size > 0) sample.rare = std::make_shared<RowSample>(std::move(rare));
  if (sample.size > 0) statistics.sample = std::make_shared<RowSample>(std::move(sample));
  for (const auto& group : message.groups()) {
    if (std::ranges::any_of(group.columns(), [&](const auto& key) { return find.is_dropped(key); }))
      continue;
    ColumnGroup& read = statistics.groups.emplace_back();
    for (const std::string& key : group.columns()) read.columns.push_back(find(key));
    std::ranges::sort(read.columns);
    read.distinct = group.distinct();
    if (group.has_sketch()) read.sketch = read_sketch(group.sketch());
  }
  return statistics;
}

}  // namespace sextant
