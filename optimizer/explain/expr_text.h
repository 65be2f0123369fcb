#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

#include "optimizer/ir/expr_factory.h"
#include "optimizer/ir/operators.h"

namespace sextant {

// A name as it may be shown in a line of text: quoted, with escapes, unless it is a plain word.
std::string display_name(std::string_view name);

// Writes the parts of a plan for people to read. Columns that share a name are told apart first by
// their table's alias and then by a number, as in `o.id` and `sum#2`.
class ExprText {
 public:
  // `shown` holds every column that will be written.
  ExprText(const ExprFactory& exprs, const ColumnSet& shown);

  std::string operator()(ColumnId column) const;
  std::string operator()(const Expr* expr) const;
  std::string operator()(const SortKey& key) const;
  std::string operator()(const Assignment& assignment) const;
  std::string operator()(const AggregateCall& call) const;
  std::string operator()(const WindowCall& call) const;

  // The items, separated by commas.
  template <typename Range>
  std::string list(const Range& items) const {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : ", ") + (*this)(item);
    return text;
  }
  std::string conjunction(ExprList conditions) const;

 private:
  std::string operand(const Expr* expr) const;
  std::string joined(ExprList exprs, std::string_view separator) const;
  std::string native_text(const NativeCall& call, ExprList args) const;
  std::string case_text(const Expr* expr) const;
  std::string frame_bound(const FrameBound& bound) const;

  const ExprFactory* exprs_;
  absl::flat_hash_map<ColumnId, std::string> names_;
};

}  // namespace sextant
