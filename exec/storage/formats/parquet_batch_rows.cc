#include "exec/storage/formats/parquet_batch_rows.h"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <cstring>

#include "optimizer/types/string_ref.h"

namespace sextant {
namespace {

constexpr double kMostBatchRows = 8192;
// The limits on a batch's size: the first if its rows are of average size, and the second if they
// are all as long as the longest.
constexpr double kUsualBatchBytes = 4 << 20;
constexpr double kWorstBatchBytes = 32 << 20;

// Some writers do not record where a dictionary's page is, but all list its encoding.
bool has_dictionary(const parquet::ColumnChunkMetaData& chunk) {
  return std::ranges::any_of(chunk.encodings(), [](parquet::Encoding::type encoding) {
    return encoding == parquet::Encoding::RLE_DICTIONARY ||
           encoding == parquet::Encoding::PLAIN_DICTIONARY;
  });
}

// Returns the length of the longest string in a dictionary page. Each entry there is a four-byte
// length followed by the string.
uint32_t longest_entry(const parquet::Page& dictionary) {
  uint32_t longest = 0;
  uint32_t length = 0;
  for (int64_t at = 0; at + 4 <= dictionary.size(); at += 4 + int64_t{length}) {
    std::memcpy(&length, dictionary.data() + at, sizeof(length));
    longest = std::max(longest, length);
  }
  return longest;
}

// Estimates the length of the column's longest string, from the longest dictionary entry and the
// average length in each data page. Only the first page is read, unless the column chunk is large
// enough to overfill a batch.
double longest_text(parquet::RowGroupReader& group, int leaf, int64_t chunk_bytes) {
  const auto pages = group.GetColumnPageReader(leaf);
  double longest = 0;
  while (const std::shared_ptr<parquet::Page> page = pages->NextPage()) {
    if (page->type() == parquet::PageType::DICTIONARY_PAGE) {
      longest = longest_entry(*page);
    } else if (page->type() == parquet::PageType::DATA_PAGE ||
               page->type() == parquet::PageType::DATA_PAGE_V2) {
      const auto* data = static_cast<const parquet::DataPage*>(page.get());
      longest = std::max(longest, page->size() / std::max<double>(data->num_values(), 1));
    }
    if (static_cast<double>(chunk_bytes) <= kWorstBatchBytes) break;
  }
  return longest;
}

}  // namespace

int64_t parquet_batch_rows(parquet::RowGroupReader& group, std::span<const int> leaves) {
  const parquet::RowGroupMetaData& metadata = *group.metadata();
  const double rows = std::max(static_cast<double>(metadata.num_rows()), 1.0);
  double usual_row_bytes = 1;
  double worst_row_bytes = 1;
  for (const int leaf : leaves) {
    const auto chunk = metadata.ColumnChunk(leaf);
    const double values_per_row = std::max(static_cast<double>(chunk->num_values()) / rows, 1.0);
    const int64_t chunk_bytes = std::max<int64_t>(chunk->total_uncompressed_size(), 0);
    const double slot_bytes =
        std::max<double>(sizeof(StringRef), metadata.schema()->Column(leaf)->type_length());
    usual_row_bytes +=
        std::max(static_cast<double>(chunk_bytes) / rows, values_per_row * slot_bytes);
    // Without a dictionary, a batch's strings take no more bytes than the whole column chunk does.
    const bool may_overfill =
        has_dictionary(*chunk) || static_cast<double>(chunk_bytes) > kWorstBatchBytes / 4;
    if (chunk->type() == parquet::Type::BYTE_ARRAY && may_overfill) {
      worst_row_bytes += values_per_row * longest_text(group, leaf, chunk_bytes);
    }
  }
  const double fitting =
      std::min(kUsualBatchBytes / usual_row_bytes, kWorstBatchBytes / worst_row_bytes);
  return static_cast<int64_t>(std::clamp(fitting, 1.0, kMostBatchRows));
}

}  // namespace sextant
