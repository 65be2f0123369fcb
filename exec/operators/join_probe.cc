#include "exec/operators/join_probe.h"

#include <algorithm>

#include "exec/data/integers.h"
#include "optimizer/types/error.h"

namespace sextant::exec {
namespace {

// Inner, Left, Full and Single joins. Emits the matching pairs and, where the kind of join keeps
// them, the unmatched probe rows, in the order of the probe side.
class PairJoin final : public Operator {
 public:
  PairJoin(const QueryContext& context, const ProbeSpec& spec, const ColumnSet& output)
      : spec_(spec),
        finder_(context, spec.make_inner(), spec.sides, spec.keys, spec.residual),
        output_(spec.sides, output),
        keeps_probes_(spec.kind == JoinKind::Full ||
                      (spec.kind != JoinKind::Inner && spec.probes_are_left)) {}

  void push(const Batch& batch) override {
    finder_.start(batch);
    unseen_ = 0;
    unseen_end_ = keeps_probes_ ? batch.size : 0;
  }

  const Batch* next() override {
    if (finder_.at_end() && unseen_ >= unseen_end_) return nullptr;
    Pairs pairs = finder_.keep_passing(finder_.next());
    if (spec_.marks != nullptr) {
      for (size_t i = 0; i < pairs.size(); ++i) spec_.marks->set(pairs.rows[i]);
    }
    if (keeps_probes_) pairs = with_unmatched(pairs);
    return &output_.view(finder_.probe(), finder_.inner(), pairs);
  }

  bool satisfied() const override { return !keeps_probes_ && finder_.inner().is_empty(); }

 private:
  Pairs with_unmatched(const Pairs& pairs) {
    uint32_t* probes = room_for(probes_, pairs.size() + unseen_end_);
    uint32_t* rows = room_for(rows_, pairs.size() + unseen_end_);
    size_t size = 0;
    const auto add_unmatched_before = [&](size_t end) {
      for (; unseen_ < end; ++unseen_, ++size) {
        probes[size] = unseen_;
        rows[size] = kNoRow;
      }
    };
    for (size_t i = 0; i < pairs.size(); ++i, ++size) {
      const uint32_t probe = pairs.probes[i];
      if (probe < unseen_ && spec_.kind == JoinKind::Single) {
        throw Error(ErrorCode::InvalidArgument,
                    "more than one row returned by a subquery used as an expression");
      }
      add_unmatched_before(probe);
      unseen_ = probe + 1;
      probes[size] = probe;
      rows[size] = pairs.rows[i];
    }
    add_unmatched_before(finder_.first_open_probe());
    return {{probes, size}, {rows, size}, size > pairs.size()};
  }

  const ProbeSpec& spec_;
  PairFinder finder_;
  PairColumns output_;
  bool keeps_probes_;
  uint32_t unseen_ = 0;  // the first probe row that has not been emitted
  size_t unseen_end_ = 0;
  std::vector<uint32_t> probes_;
  std::vector<uint32_t> rows_;
};

// Evaluates the comparison of an IN or ANY subquery on pairs of rows. Its result may be true, false
// or NULL, which SQL calls unknown.
class PairTest {
 public:
  PairTest(const QueryContext& context, const ProbeSpec& spec)
      : columns_(spec.sides, spec.test->columns),
        evaluator_({&spec.test, 1}, PairColumns::layout(spec.sides, spec.test->columns),
                   context.now()) {}

  static std::optional<PairTest> of(const QueryContext& context, const ProbeSpec& spec) {
    if (spec.test == nullptr || spec.null_aware) return std::nullopt;
    return std::optional<PairTest>(std::in_place, context, spec);
  }

  // Calls `body(i, is_unknown)` for each pair on which the test is not false.
  template <typename Body>
  void for_each_not_false(const PairFinder& finder, const Pairs& pairs, Body body) {
    if (pairs.size() == 0) return;
    const Vector result =
        evaluator_.evaluate(columns_.view(finder.probe(), finder.inner(), pairs))[0];
    for (size_t i = 0; i < pairs.size(); ++i) {
      if (result.is_null(i) || result.at<uint8_t>(i) != 0) body(i, result.is_null(i));
    }
  }

 private:
  PairColumns columns_;
  Evaluator evaluator_;
};

// Semi, anti and mark joins whose left input is the probe side. One match settles a probe row, so
// its candidates are tested in rounds of one, two, four and so on, until one matches.
class ExistenceJoin final : public Operator {
 public:
  ExistenceJoin(const QueryContext& context, const ProbeSpec& spec, Positions output)
      : spec_(spec),
        finder_(context, spec.make_inner(), spec.sides, spec.keys, spec.residual),
        test_(PairTest::of(context, spec)),
        selector_(std::move(output)) {}

  void push(const Batch& batch) override {
    finder_.start(batch);
    found_.assign(batch.size, 0);
    known_.assign(batch.size, 1);
    quota_ = 1;
    pending_ = true;
  }

  const Batch* next() override {
    if (!pending_) return nullptr;
    if (!test_ && !finder_.has_conditions()) {
      const Matches& matches = finder_.matches();
      uint8_t* found = found_.data();
      for (const uint32_t probe : std::span(matches.probes).first(matches.size)) found[probe] = 1;
    } else if (!finder_.at_end()) {
      test_candidates();
      return &nothing_;
    }
    pending_ = false;
    if (spec_.null_aware) apply_null_rule();
    return spec_.kind == JoinKind::Mark ? &with_mark() : &filtered();
  }

  bool satisfied() const override {
    return spec_.kind == JoinKind::Semi && finder_.inner().is_empty();
  }

 private:
  void test_candidates() {
    constexpr uint32_t kMaxQuota = 1U << 20U;
    const Pairs pairs = finder_.keep_passing(finder_.next(quota_));
    uint8_t* found = found_.data();
    if (test_) {
      test_->for_each_not_false(finder_, pairs, [&](size_t i, bool is_unknown) {
        const uint32_t probe = pairs.probes[i];
        if (is_unknown) known_[probe] = 0;
        if (!is_unknown || spec_.kind == JoinKind::Anti) found[probe] = 1;
      });
    } else {
      for (size_t i = 0; i < pairs.size(); ++i) found[pairs.probes[i]] = 1;
    }
    if (!finder_.at_end()) return;
    finder_.start_round(found);
    quota_ = std::min(quota_ * 2, kMaxQuota);
  }

  // Applies SQL's NULL rule for `x IN (subquery)`. Without a match, the result is unknown rather
  // than false if the subquery has rows and either x or one of those rows is NULL.
  void apply_null_rule() {
    const Vector& key = finder_.keys().columns[0];
    const bool inner_null = finder_.inner().has_null_key();
    if (finder_.inner().is_empty() || (!inner_null && !key.may_have_nulls())) return;
    for (size_t row = 0; row < known_.size(); ++row) {
      if (inner_null || key.is_null(row)) known_[row] = 0;
    }
  }

  const Batch& filtered() {
    const Batch& probe = finder_.probe();
    const auto passes = [found = found_.data(), known = known_.data(),
                         semi = spec_.kind == JoinKind::Semi](uint32_t row) {
      return semi ? found[row] != 0 : known[row] > found[row];
    };
    return selector_.select(probe.columns, select_where(Selection::all(probe.size),
                                                        room_for(rows_, probe.size), passes));
  }

  const Batch& with_mark() {
    for (size_t row = 0; row < known_.size(); ++row) known_[row] |= found_[row];
    marked_ = selector_.pick(finder_.probe());
    marked_.columns.push_back(Vector::flat(kBool, found_.data(), known_.data(), marked_.size));
    return marked_;
  }

  const ProbeSpec& spec_;
  PairFinder finder_;
  std::optional<PairTest> test_;
  Selector selector_;
  bool pending_ = false;
  uint32_t quota_ = 1;
  std::vector<uint8_t> found_;  // for each probe row, 1 if it has a match
  std::vector<uint8_t> known_;  // for each probe row, 0 if some comparison was NULL
  std::vector<uint32_t> rows_;
  Batch marked_;
  Batch nothing_;
};

// Semi and anti joins whose left input is the build side. Probing emits nothing and only marks the
// build rows that match. read_leftovers() emits the result afterwards.
class MarkingJoin final : public Operator {
 public:
  MarkingJoin(const QueryContext& context, const ProbeSpec& spec)
      : spec_(spec),
        marks_(*spec.marks),
        finder_(context, spec.make_inner(), spec.sides, spec.keys, spec.residual),
        test_(PairTest::of(context, spec)) {}

  void push(const Batch& batch) override {
    finder_.start(batch);
    if (spec_.null_aware) {
      marks_.saw_probe = true;
      if (rows_without_nulls(finder_.keys().columns, batch.size, scratch_).size() < batch.size) {
        marks_.saw_null_probe = true;
      }
    }
    testing_ = test_ || finder_.has_conditions();
    if (!testing_) mark_all(finder_.matches());
  }

  const Batch* next() override {
    if (!testing_ || finder_.at_end()) return nullptr;
    Pairs pairs = finder_.next();
    const Selection unmarked =
        select_where(Selection::all(pairs.size()), room_for(scratch_, pairs.size()),
                     [&](uint32_t i) { return !marks_.is_set(pairs.rows[i]); });
    pairs = finder_.keep_passing(finder_.keep(pairs, unmarked));
    if (test_) {
      test_->for_each_not_false(finder_, pairs, [&](size_t i, bool is_unknown) {
        if (!is_unknown || spec_.kind == JoinKind::Anti) marks_.set(pairs.rows[i]);
      });
    } else {
      for (size_t i = 0; i < pairs.size(); ++i) marks_.set(pairs.rows[i]);
    }
    return &nothing_;
  }

  bool satisfied() const override { return finder_.inner().is_empty(); }

 private:
  void mark_all(const Matches& matches) {
    if (matches.one_each) {
      for (const uint32_t row : std::span(matches.begin).first(matches.size)) marks_.set(row);
      return;
    }
    const Selection rows(matches.rows, 0);
    for (size_t i = 0; i < matches.size; ++i) {
      // All build rows of one key are marked together, so it is enough to check the first.
      if (marks_.is_set(rows[matches.begin[i]])) continue;
      for (uint32_t place = matches.begin[i]; place < matches.end[i]; ++place) {
        marks_.set(rows[place]);
      }
    }
  }

  const ProbeSpec& spec_;
  BuiltMarks& marks_;
  PairFinder finder_;
  std::optional<PairTest> test_;
  bool testing_ = false;
  std::vector<uint32_t> scratch_;
  Batch nothing_;
};

}  // namespace

Layout joined_layout(const ProbeSpec& spec, const ColumnSet& columns) {
  Layout layout = PairColumns::layout(spec.sides, columns);
  if (spec.kind == JoinKind::Mark) layout.push_back(spec.mark);
  return layout;
}

std::unique_ptr<Operator> make_probe(const QueryContext& context, const ProbeSpec& spec,
                                     const ColumnSet& columns) {
  if (emits_right(spec.kind)) return std::make_unique<PairJoin>(context, spec, columns);
  if (!spec.probes_are_left) return std::make_unique<MarkingJoin>(context, spec);
  return std::make_unique<ExistenceJoin>(
      context, spec, positions_in(spec.sides.probe, PairColumns::layout(spec.sides, columns)));
}

}  // namespace sextant::exec
