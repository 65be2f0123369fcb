#include "exec/storage/formats/int96_column.h"

#include <absl/strings/str_cat.h>
#include <parquet/metadata.h>

#include <cstring>
#include <vector>

#include "exec/storage/formats/arrow_import.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/error.h"

namespace sextant {

bool Int96Column::read(size_t rows, VectorBuffer& out) try {
  out.reset(rows);
  bool lost_nanoseconds = false;
  std::vector<parquet::Int96> stamps(rows);
  std::vector<int16_t> levels(rows, 1);  // left alone if the column can have no NULL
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
      out.values<int64_t>()[row] = static_cast<int64_t>(Int128{midnight_of(days)} + (nanos / 1000));
      lost_nanoseconds |= nanos % 1000 != 0;
    }
  }
  check_calendar(out.vector());
  return lost_nanoseconds;
} catch (const parquet::ParquetException& error) {
  throw Error(ErrorCode::InvalidArgument, absl::StrCat("not a sound Parquet file: ", error.what()));
}

}  // namespace sextant
