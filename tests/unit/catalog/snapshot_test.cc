#include "optimizer/catalog/snapshot.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "optimizer/catalog/near_miss.h"

namespace sextant {
namespace {

QualifiedName in_schema(std::string name, std::string schema = "public") {
  return {"sextant", std::move(schema), std::move(name)};
}

Relation table_called(QualifiedName name) {
  return {.table = std::make_shared<const Table>(Table{.name = std::move(name)})};
}

std::string found(const Snapshot& catalog, const std::vector<Identifier>& name,
                  const std::vector<std::string>& path = {}) {
  const Relation relation = catalog.find(name, path);
  return relation ? display_name(relation.name()) : "nothing";
}

TEST(Snapshot, EveryVersionStaysEqualToASetWithTheSameHistory) {
  std::mt19937 random(1);
  std::vector<std::pair<Snapshot, std::set<std::string>>> versions(1);
  for (int step = 0; step < 500; ++step) {
    auto [catalog, names] = versions.back();
    const std::string name = "t" + std::to_string(random() % 100);
    if (random() % 3 == 0) {
      catalog = catalog.without(in_schema(name));
      names.erase(name);
    } else {
      catalog = catalog.with(table_called(in_schema(name)));
      names.insert(name);
    }
    versions.emplace_back(catalog, names);
  }
  for (uint64_t version = 0; const auto& [catalog, names] : versions) {
    std::vector<std::string> listed;
    catalog.for_each([&](const Relation& relation) { listed.push_back(relation.name().name); });
    ASSERT_EQ(listed, std::vector(names.begin(), names.end()));
    ASSERT_EQ(catalog.version(), version++);
    ASSERT_EQ(static_cast<bool>(catalog.find(in_schema("t7"))), names.contains("t7"));
  }
}

TEST(Snapshot, OnlyQuotedNamesMindCase) {
  const Snapshot one = Snapshot().with(table_called(in_schema("Orders")));
  EXPECT_EQ(found(one, {{"ORDERS"}}), "Orders");
  EXPECT_EQ(found(one, {{"orders", true}}), "nothing");
  EXPECT_EQ(found(one, {{"order"}}), "nothing");

  const Snapshot both = one.with(table_called(in_schema("orders")));
  EXPECT_EQ(found(both, {{"Orders"}}), "orders");
  EXPECT_EQ(found(both, {{"Orders", true}}), "Orders");
}

TEST(Snapshot, FollowsTheSearchPathInOrder) {
  const Snapshot catalog = Snapshot()
                               .with(table_called(in_schema("t")))
                               .with(table_called(in_schema("t", "sales")))
                               .with(table_called({"lake", "sales", "t"}));
  EXPECT_EQ(found(catalog, {{"t"}}, {"empty", "sales", "public"}), "sales.t");
  EXPECT_EQ(found(catalog, {{"t"}}, {"lake.sales"}), "lake.sales.t");
  EXPECT_EQ(found(catalog, {{"t"}}, {"empty"}), "nothing");
  EXPECT_EQ(found(catalog, {{"sales"}, {"t"}}, {"lake.other"}), "lake.sales.t");
  EXPECT_EQ(found(catalog, {{"public"}, {"t"}}, {"lake.other"}), "t");
}

TEST(NearMiss, SuggestsTheClosestNameIfAnyIsClose) {
  const auto hint = [](std::string_view written) {
    NearMiss near_miss(written);
    for (const char* name : {"id", "orders", "ordered", "lineitem"}) near_miss.consider(name);
    return near_miss.hint();
  };
  EXPECT_EQ(hint("ODRERS"), "; did you mean \"orders\"?");
  EXPECT_EQ(hint("line_items"), "; did you mean \"lineitem\"?");
  EXPECT_EQ(hint("x"), "");
  EXPECT_EQ(hint("customer"), "");
}

}  // namespace
}  // namespace sextant
