#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <bit>
#include "optimizer/estimate/join_sizes.h"
#include "optimizer/ir/join_graph.h"
#include "optimizer/search/searcher.h"

namespace sextant {

// A term is a value by which rows can be joined, hashed or ordered. All members of an equivalence
// class are one term: given a.x = b.y, rows hashed on a.x count as hashed on b.y. The search
// compares loci and orders by comparing the ids of their terms.
using TermId = uint32_t;
inline constexpr TermId kNoTerm = UINT32_MAX;

struct Term {
  ColumnSet columns;          // the columns that hash as the term does
  RelationSet joined_by = 0;  // the relations of the joins that have it as a key
  bool hash_wanted = false;   // the graph's consumer can use rows hashed on the term
  bool order_wanted = false;
  // For each relation that has the term as a column, the most segments that hashing on that column
  // can keep busy: see Estimator::max_parallelism.
  absl::InlinedVector<std::pair<RelationSet, double>, 2> parallelism_limits;
};

inline constexpr size_t kMaxHashTerms = 4;

struct TermLocus {
  LocusKind kind = LocusKind::Entry;
  uint8_t count = 0;
  std::array<TermId, kMaxHashTerms> terms{};

  std::span<const TermId> keys() const { return {terms.data(), count}; }
  friend bool operator==(const TermLocus& a, const TermLocus& b) {
    return a.kind == b.kind && a.count == b.count &&
           std::bit_cast<Int128>(a.terms) == std::bit_cast<Int128>(b.terms);
  }
};

// A key of a join between two sets.
struct TermKey {
  JoinKey key;
  TermId left = kNoTerm;
  TermId right = kNoTerm;
  const Expr* condition = nullptr;  // null if it follows from an equivalence class

  TermKey flipped() const {
    return {{key.right, key.left, key.nulls_match}, right, left, condition};
  }
};

// The kind and the conditions of a join, which follow from its two sets of relations whatever its
// method and motions are.
struct JoinShape {
  const Join* join = nullptr;  // null for an inner join
  absl::InlinedVector<TermKey, 4> keys;
  ExprVector residual;
  ExprVector filters;  // predicates that can first be applied above a join that is not Inner
  std::optional<JoinKey> null_aware_key;
  double residual_work = 0;

  JoinKind kind() const { return join != nullptr ? join->kind : JoinKind::Inner; }
};

// A join graph prepared for the search: each relation is planned, sizes can be estimated, and keys
// are numbered as terms. For a.x = b.x AND b.x = c.x AND a.y < c.y, there is one key term, and
// shape({a}, {c}) gives the key a.x = c.x with the residual condition a.y < c.y.
class JoinProblem {
 public:
  JoinProblem(Searcher& searcher, const LogicalNode* root, const Demand& demand);
  JoinProblem(const JoinProblem&) = delete;
  JoinProblem& operator=(const JoinProblem&) = delete;

  const JoinGraph& graph() const { return graph_; }
  Place place() const { return place_; }
  const JoinSizes& sizes() const { return *sizes_; }
  const Alternatives& input(size_t relation) const { return inputs_[relation]; }
  const Term& term(TermId id) const { return terms_[id]; }

  // Whether the set is the right input of a join that is not Inner, and nothing else.
  bool awaits_its_join(RelationSet set) const {
    return std::has_single_bit(set) && graph_.relations[first_relation(set)].join != nullptr;
  }
  // Whether the set reads a recursion's work table, and so has to stay where it is.
  bool reads_work_table(RelationSet set) const { return (set & work_table_readers_) != 0; }
  // `left` must not be a set for which awaits_its_join() is true.
  JoinShape shape(RelationSet left, RelationSet right) const;
  // The bytes in a row of the set, counting only the columns that later joins or the consumer read.
  double width(RelationSet set) const;
  // The columns that the set can emit.
  ColumnSet columns(RelationSet set) const;
  // The number of distinct values of a key in its own relation, or kMostRows if the key is not a
  // plain column.
  double distinct(const Expr* key) const;

  // The most segments that the set's rows can keep busy when they are hashed on the term.
  double max_parallelism(TermId term, RelationSet set) const;

  void set_rows(RelationSet set, double rows) { sizes_->set_rows(set, rows); }

  TermId term_of(ColumnId column);
  TermLocus term_locus(const Locus& locus);

 private:
  struct Condition {
    const Expr* expr = nullptr;
    RelationSet relations = 0;
    double work = 0;
    // Set if the condition is an equality between two sets of relations.
    RelationSet left_relations = 0;
    RelationSet right_relations = 0;
    TermKey key;
  };
  struct CarriedColumn {
    RelationSet source = 0;
    // The relations whose join conditions read the column. All bits are set if the consumer reads
    // it.
    RelationSet readers = 0;
    double width = 0;
  };

  void number_classes();
  Condition make_condition(const Expr* expr, RelationSet relations, RelationSet right_side);
  TermId term_of(const Expr* expr);
  TermId add_term(ColumnSet columns);
  const Expr* hashed_as(const Expr* expr) const;
  void plan_inputs();
  void measure_terms();
  static void add_condition(JoinShape& shape, const Condition& condition, RelationSet left,
                            RelationSet right);

  Searcher& searcher_;
  const Demand& demand_;
  Place place_;
  JoinGraph graph_;
  RelationSet work_table_readers_ = 0;
  std::vector<Term> terms_;  // starting with the graph's classes
  std::vector<std::pair<const Expr*, TermId>> term_ids_;
  std::vector<Condition> predicates_;
  // For each relation that is the right input of a join that is not Inner, that join's conditions.
  std::vector<std::vector<Condition>> own_conditions_;
  std::vector<CarriedColumn> carried_;
  std::vector<Alternatives> inputs_;
  std::vector<const Estimate*> estimates_;
  std::optional<JoinSizes> sizes_;
};

}  // namespace sextant
