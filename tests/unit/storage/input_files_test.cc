#include "exec/storage/formats/input_files.h"

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "exec/storage/formats/row_bytes.h"
#include "exec/storage/tables/parquet_codec.h"

namespace sextant {
namespace {

// The rows take 200 MB together, and are fewer than a batch of short rows has.
constexpr size_t kRows = 2000;
constexpr size_t kTextBytes = 100'000;

class InputFilesTest : public testing::Test {
 protected:
  ~InputFilesTest() override { std::filesystem::remove(path_); }

  void expect_small_batches() const {
    InputFiles files({&path_, 1}, columns_);
    size_t rows = 0;
    while (const Batch* batch = files.next()) {
      EXPECT_LE(row_bytes(*batch), size_t{40} << 20U);
      rows += batch->size;
    }
    EXPECT_EQ(rows, kRows);
  }

  const std::string path_ = absl::StrCat(testing::TempDir(), "input_files_", getpid());
  const std::vector<Column> columns_{{.name = "s", .type = kString, .id = 1}};
  const std::string text_ = std::string(kTextBytes, 'x');
};

TEST_F(InputFilesTest, OneDictionaryEntryDoesNotFillABatch) {
  VectorBuffer entry(kString);
  entry.append(Value::string(text_));
  const Batch rows{{Vector::constant(entry.vector(), 0, kRows)}, kRows};
  ASSERT_LT(write_parquet(path_, columns_, rows), 2 * kTextBytes);
  expect_small_batches();
}

TEST_F(InputFilesTest, LongLinesDoNotFillABatch) {
  std::ofstream file(path_);
  file << "s\n";
  for (size_t row = 0; row < kRows; ++row) file << text_ << '\n';
  file.close();
  expect_small_batches();
}

}  // namespace
}  // namespace sextant
