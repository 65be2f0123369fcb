#include "exec/storage/formats/int96_column.h"

#include <absl/strings/str_cat.h>
#include <parquet/metadata.h>

#include <cstring>
#include <vector>

#include "optimizer/types/calendar.h"
#include "optimizer/types/error.h"
#include "optimizer/types/time_text.h"

namespace sextant {

Losses Int96Column::read(size_t rows, VectorBuffer& out) try {
  out.reset(rows);
  micros_and_nanos_.assign(rows, {});
  std::vector<parquet::Int96> stamps(rows);
  std::vector<int16_t> levels(rows, 1);  // not overwritten if the column cannot hold NULLs
  for (size_t row = 0; row < rows;) {
    while (!reader_ || !reader_->HasNext()) {
      reader_ = std::static_pointer_cast<parquet::Int96Reader>(
          file_->RowGroup(next_group_++)->Column(column_));
    }
    int64_t valid = 0;
    const size_t end = row + reader_->ReadBatch(static_cast<int64_t>(rows - row), &levels[row],
                                                nullptr, stamps.data(), &valid);
    for (auto stamp = stamps.begin(); row < end; ++row) {
      if (levels[row] == 0) {
        out.set_null(row);
        continue;
      }
      int64_t nanos = 0;
      std::memcpy(&nanos, &stamp->value, sizeof(nanos));
      const int64_t days =
          static_cast<int32_t>(stamp++->value[2]) - parquet::kJulianToUnixEpochDays;
      const auto micros =
          static_cast<int64_t>(Int128{midnight_of(days)} + floor_divide(nanos, 1000));
      out.values<int64_t>()[row] = micros;
      micros_and_nanos_[row] = {micros, floor_modulo(nanos, 1000)};
    }
  }
  Losses losses = clamp_to_calendar(out);
  for (size_t row = 0; row < rows; ++row) {
    if (micros_and_nanos_[row].second == 0) continue;
    losses.resize(rows);
    if (losses[row] == Loss::None) losses[row] = Loss::Nanoseconds;
  }
  return losses;
} catch (const parquet::ParquetException& error) {
  throw Error(ErrorCode::InvalidArgument, absl::StrCat("not a sound Parquet file: ", error.what()));
}

std::string Int96Column::exact_text(size_t row) const {
  const auto [micros, nanos] = micros_and_nanos_[row];
  const int64_t fraction = floor_modulo(micros, kMicrosPerSecond);
  std::string text = format_datetime(kDate, date_of(micros));
  const std::string time = absl::StrCat(" ", format_datetime(kTime, time_of(micros) - fraction),
                                        ".", absl::Dec((fraction * 1000) + nanos, absl::kZeroPad9));
  // If the date ends with " BC", the time is inserted before that.
  return text.insert(std::min(text.find(' '), text.size()), time);
}

}  // namespace sextant
