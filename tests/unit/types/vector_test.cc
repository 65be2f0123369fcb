#include "optimizer/types/vector.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>

#include "optimizer/types/vector_ops.h"

namespace sextant {
namespace {

using testing::ElementsAre;

VectorBuffer column_of(DataType type, std::initializer_list<std::string_view> texts) {
  VectorBuffer buffer(type);
  for (const std::string_view text : texts) {
    buffer.append(text == "NULL" ? Value::null(type) : Value::parse(type, text));
  }
  return buffer;
}

std::vector<std::string> texts_of(const Vector& vector) {
  std::vector<std::string> texts(vector.size());
  for (size_t row = 0; row < texts.size(); ++row) texts[row] = vector.value(row).to_string();
  return texts;
}

std::vector<uint64_t> hashes_of(const VectorBuffer& buffer) {
  std::vector<uint64_t> hashes(buffer.size());
  hash_column(buffer.vector(), hashes.data());
  return hashes;
}

TEST(Vector, SelectionsAndSlicesCompose) {
  const VectorBuffer buffer = column_of(kInt32, {"0", "1", "NULL", "3", "4"});
  const std::array<uint32_t, 3> first{3, 1, 0};
  const std::array<uint32_t, 2> second{2, 1};
  std::vector<uint32_t> scratch;
  const Vector picked = buffer.vector().slice(1, 4).select(Selection(first), scratch);
  EXPECT_THAT(texts_of(picked), ElementsAre("4", "NULL", "1"));
  EXPECT_THAT(texts_of(picked.select(Selection(second), scratch)), ElementsAre("1", "NULL"));
  EXPECT_THAT(texts_of(Vector::constant(picked, 1, 2)), ElementsAre("NULL", "NULL"));
}

TEST(Vector, AppendedStringsOutliveTheirSource) {
  VectorBuffer source = column_of(kString, {"longer than twelve bytes", "short"});
  VectorBuffer kept(kString);
  kept.append(source.vector());
  kept.append_nulls(1);
  source.clear();
  source.append(Value::string("something else that is long"));
  EXPECT_THAT(texts_of(kept.vector()), ElementsAre("longer than twelve bytes", "short", "NULL"));
}

TEST(Vector, GathersMissingRowsAsNull) {
  const VectorBuffer source = column_of(kDate, {"2020-01-01", "NULL"});
  const std::array<uint32_t, 3> rows{kNoRow, 0, 1};
  VectorBuffer taken(kDate);
  taken.take_or_null(source.vector(), Selection(rows));
  EXPECT_THAT(texts_of(taken.vector()), ElementsAre("NULL", "2020-01-01", "NULL"));
}

TEST(Vector, StringsOrderByUnsignedBytes) {
  const VectorBuffer sorted = column_of(
      kString, {"", "a", "abcd", "abcd efgh ijkl m", "abcd efgh ijkl n", "b", "é", "NULL"});
  for (size_t a = 0; a < sorted.size(); ++a) {
    for (size_t b = 0; b < sorted.size(); ++b) {
      EXPECT_TRUE(compare_rows(sorted.vector(), a, sorted.vector(), b) == (a <=> b)) << a << b;
    }
  }
}

TEST(Vector, EqualValuesHashAlike) {
  const auto narrow = hashes_of(column_of(kInt16, {"-5", "0", "NULL"}));
  EXPECT_EQ(narrow, hashes_of(column_of(kInt64, {"-5", "0", "NULL"})));
  EXPECT_NE(narrow[1], narrow[2]);
  EXPECT_EQ(hashes_of(column_of(DataType::decimal(5, 2), {"-1.5", "2"})),
            hashes_of(column_of(DataType::decimal(38, 2), {"-1.5", "2"})));
  EXPECT_EQ(hashes_of(column_of(kFloat64, {"0", "NaN"})),
            hashes_of(column_of(kFloat64, {"-0", "-NaN"})));
  EXPECT_EQ(hashes_of(column_of(kInterval, {"1 day"})),
            hashes_of(column_of(kInterval, {"24 hours"})));
}

TEST(Vector, StridedKeysSpreadOverSegments) {
  VectorBuffer keys(kInt64);
  for (int64_t key = 0; key < 8000; ++key) keys.append(Value::integer(kInt64, key * 1024));
  std::array<int, 8> counts{};
  for (const uint64_t hash : hashes_of(keys)) ++counts[segment_of(hash, counts.size())];
  EXPECT_THAT(counts, testing::Each(testing::AllOf(testing::Gt(850), testing::Lt(1150))));
}

TEST(Vector, AShortStringIsHeldWholeAndPaddedWithZeros) {
  const std::string letters =
      "\xff"
      "bcdefghijklmnop";
  for (size_t size = 0; size <= StringRef::kInlineBytes; ++size) {
    const StringRef text(std::string_view(letters).substr(0, size));
    EXPECT_EQ(std::string(text.data(), StringRef::kInlineBytes),
              letters.substr(0, size) + std::string(StringRef::kInlineBytes - size, '\0'));
  }
}

TEST(Vector, ADictionaryOfStringsHashesAndComparesAsItsRowsDo) {
  const VectorBuffer entries = column_of(kString, {"a", "NULL", "a text too long to be inline"});
  for (const std::vector<uint32_t>& indices :
       {std::vector<uint32_t>{2, 2, 1, 0}, std::vector<uint32_t>{0, 0, 1, 1, 2, 2, 0, 2}}) {
    const Vector coded = Vector::dictionary(entries.vector(), indices.data(), indices.size());
    VectorBuffer flat(kString);
    flat.append(coded);
    std::vector<uint64_t> hashes(indices.size());
    hash_column(coded, hashes.data());
    EXPECT_EQ(hashes, hashes_of(flat));

    const std::vector<uint32_t> last_entry(indices.size(), 2);
    std::vector<uint8_t> equal(indices.size(), 1);
    clear_distinct(coded, Selection::all(indices.size()), entries.vector(), Selection(last_entry),
                   equal.data());
    for (size_t row = 0; row < equal.size(); ++row) EXPECT_EQ(equal[row] != 0, indices[row] == 2);
  }
}

TEST(Vector, NullIsNotDistinctFromNull) {
  const VectorBuffer a = column_of(kInt32, {"0", "NULL", "NULL", "1"});
  const VectorBuffer b = column_of(kInt32, {"0", "NULL", "0", "2"});
  std::array<uint8_t, 4> equal{1, 1, 1, 1};
  clear_distinct(a.vector(), Selection::all(4), b.vector(), Selection::all(4), equal.data());
  EXPECT_THAT(equal, ElementsAre(1, 1, 0, 0));
}

}  // namespace
}  // namespace sextant
