#include <gtest/gtest.h>

#include <algorithm>
#include <format>

#include "tests/unit/exec/harness.h"

// Every method of every kind of join, against its definition. Both tables are (key, other).

namespace sextant::exec {
namespace {

using enum JoinKind;

enum class Extra : uint8_t {
  None,
  NullsMatch,
  SecondKey,  // left.other = right.other, as a key
  Residual,   // left.other < right.other
  Test,       // left.other = right.other, three-valued
  NullAware,  // the key itself is that test
};

struct JoinCase {
  JoinKind kind;
  Extra extra;
};

std::optional<bool> equal_cells(Cell a, Cell b) {
  return a && b ? std::optional(*a == *b) : std::nullopt;
}

// Whether the rows match; nothing where a three-valued test is unknown.
std::optional<bool> rows_match(const Row& left, const Row& right, Extra extra) {
  const bool on_key = equal_cells(left[0], right[0]) == true;
  switch (extra) {
    case Extra::None: return on_key;
    case Extra::NullsMatch: return left[0] == right[0];
    case Extra::SecondKey: return on_key && equal_cells(left[1], right[1]) == true;
    case Extra::Residual: return on_key && left[1] && right[1] && left[1] < right[1];
    case Extra::Test: return on_key ? equal_cells(left[1], right[1]) : false;
    case Extra::NullAware: break;
  }
  return equal_cells(left[0], right[0]);
}

Rows joined_by_definition(const Rows& lefts, const Rows& rights, JoinCase join) {
  Rows rows;
  std::vector<bool> right_matched(rights.size());
  for (const Row& left : lefts) {
    bool matched = false;
    bool unknown = false;
    for (size_t r = 0; r < rights.size(); ++r) {
      const std::optional<bool> match = rows_match(left, rights[r], join.extra);
      unknown = unknown || !match;
      if (match != true) continue;
      matched = right_matched[r] = true;
      if (emits_right(join.kind)) rows.push_back({left[0], left[1], rights[r][0], rights[r][1]});
    }
    if (join.kind == Semi ? matched : join.kind == Anti && !matched && !unknown)
      rows.push_back(left);
    if (join.kind == Mark)
      rows.push_back({left[0], left[1], !matched && unknown ? Cell() : matched});
    if ((join.kind == Left || join.kind == Full) && !matched)
      rows.push_back({left[0], left[1], {}, {}});
  }
  for (size_t r = 0; r < rights.size() && join.kind == Full; ++r) {
    if (!right_matched[r]) rows.push_back({{}, {}, rights[r][0], rights[r][1]});
  }
  return rows;
}

class JoinTest : public testing::Test {
 protected:
  enum class Way : uint8_t { HashRight, HashLeft, Merge, NestedLoop, Lookup };

  Rows run_join(const Rows& lefts, const Rows& rights, JoinCase join, Way way, uint32_t batch) {
    PlanMaker plan(batch, spills_);
    const TableRef left = plan.mention(files_.make_table(lefts, 2, 37));
    const TableRef right = plan.mention(files_.make_table(rights, 2, 23));
    const auto key = [&](Ordinal column) {
      return JoinKey{plan.exprs().column(left.column(column)),
                     plan.exprs().column(right.column(column)), join.extra == Extra::NullsMatch};
    };
    const auto compare = [&](Comparison op, Ordinal column) {
      return plan.compare(op, left.column(column), right.column(column));
    };
    PhysicalJoin op{
        .method = way == Way::Merge ? JoinMethod::Merge : JoinMethod::Hash,
        .kind = join.kind,
        .build = way == Way::HashLeft ? JoinSide::Left : JoinSide::Right,
        .keys = join.extra == Extra::SecondKey ? plan.list({key(0), key(1)}) : plan.list({key(0)}),
        .null_aware = join.extra == Extra::NullAware,
        .mark = plan.new_column(kBool)};
    if (join.extra == Extra::Residual) op.residual = plan.list({compare(Comparison::Less, 1)});
    if (join.extra == Extra::Test) op.test = compare(Comparison::Equal, 1);
    if (way == Way::NestedLoop) {
      op.method = JoinMethod::NestedLoop;
      op.keys = {};
      op.residual = plan.list({compare(Comparison::Equal, 0)});
    }
    ColumnSet columns = left.all_columns();
    if (emits_right(join.kind)) columns |= right.all_columns();
    if (join.kind == Mark) columns.insert(op.mark);
    if (way != Way::Lookup) {
      return run_rows(executor_,
                      plan.request(plan.node(op, {plan.scan(left), plan.scan(right)}, columns)));
    }
    const Index index{"", {0, 1}};
    const ExprList probe = plan.list({key(0).left, key(1).left}).first(op.keys.size());
    const LookupJoin lookup{join.kind, right, &index, probe, {}, false, {}, op.residual};
    return run_rows(executor_, plan.request(plan.node(lookup, {plan.scan(left)}, columns)));
  }

  void check(Way way, const std::vector<JoinKind>& kinds, const std::vector<Extra>& extras) {
    constexpr int64_t kSparse = int64_t{1} << 40U;
    struct Data {
      size_t lefts;
      size_t rights;
      ColumnShape key;
    };
    uint32_t seed = 0;
    for (const Data& data :
         {Data{90, 60, {12}}, Data{90, 60, {12, kSparse}}, Data{0, 9, {4}}, Data{9, 0, {4}},
          Data{30, 1, {2}}, Data{60, 6, {40, -3, false}}, Data{70, 70, {50, kSparse}}}) {
      Rows lefts = random_rows(data.lefts, {data.key, {4}}, ++seed);
      Rows rights = random_rows(data.rights, {data.key, {4}}, ++seed);
      if (way == Way::Merge) lefts = sorted(lefts);
      if (way == Way::Merge) rights = sorted(rights);
      for (const auto [kind, extra, batch] :
           std::views::cartesian_product(kinds, extras, std::array{1U, 7U, 2048U})) {
        SCOPED_TRACE(std::format("seed {}, kind {}, extra {}, batch {}", seed,
                                 std::to_underlying(kind), std::to_underlying(extra), batch));
        const Rows expected = joined_by_definition(lefts, rights, {kind, extra});
        const Rows actual = run_join(lefts, rights, {kind, extra}, way, batch);
        // With the left side streaming, even the order is that of the definition.
        ASSERT_EQ(way == Way::HashLeft ? sorted(actual) : actual,
                  way == Way::HashLeft ? sorted(expected) : expected);
        spills_ = true;
        ASSERT_EQ(sorted(run_join(lefts, rights, {kind, extra}, way, batch)), sorted(expected));
        spills_ = false;
      }
    }
  }

  bool spills_ = false;
  MemoryFiles files_;
  Executor executor_{{.threads = 3}, files_};
};

TEST_F(JoinTest, HashBuildingTheRight) {
  check(Way::HashRight, {Inner, Left, Full, Semi, Anti, Mark},
        {Extra::None, Extra::NullsMatch, Extra::SecondKey, Extra::Residual});
  check(Way::HashRight, {Anti, Mark}, {Extra::Test, Extra::NullAware});
}

TEST_F(JoinTest, HashBuildingTheLeft) {
  check(Way::HashLeft, {Inner, Left, Full, Semi, Anti},
        {Extra::None, Extra::NullsMatch, Extra::SecondKey, Extra::Residual});
  check(Way::HashLeft, {Anti}, {Extra::Test, Extra::NullAware});
}

TEST_F(JoinTest, Merge) {
  check(Way::Merge, {Inner, Left, Semi, Anti}, {Extra::None, Extra::NullsMatch, Extra::Residual});
}

TEST_F(JoinTest, NestedLoop) {
  check(Way::NestedLoop, {Inner, Left, Full, Semi, Anti, Mark}, {Extra::None});
  check(Way::NestedLoop, {Anti, Mark}, {Extra::Test});
}

TEST_F(JoinTest, Lookup) {
  check(Way::Lookup, {Inner, Left, Semi, Anti}, {Extra::None, Extra::SecondKey, Extra::Residual});
}

TEST_F(JoinTest, SingleRefusesASecondMatchEvenInAnotherBatch) {
  const Rows rights{{1, 10}, {2, 20}, {2, 21}};
  EXPECT_EQ(run_join({{1, 0}, {3, 0}}, rights, {Single, Extra::None}, Way::HashRight, 1),
            (Rows{{1, 0, 1, 10}, {3, 0, {}, {}}}));
  EXPECT_THROW(run_join({{2, 0}}, rights, {Single, Extra::None}, Way::HashRight, 1), Error);
}

}  // namespace
}  // namespace sextant::exec
