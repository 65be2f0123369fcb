#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "optimizer/explain/expr_text.h"

namespace sextant {

// An operator as people read it: a heading, and lines such as "filter: a > 1" beneath it.
struct OperatorText {
  std::string heading;
  std::vector<std::string> details;

  // Does nothing if the text is empty.
  OperatorText& add(std::string_view label, const std::string& text);
};

std::string_view join_kind_name(JoinKind kind);
// The table's name, and its alias if it has one.
std::string table_text(const TableRef& source);

OperatorText describe(const ExprText& text, const Values& op);
OperatorText describe(const ExprText& text, const Series& op);
OperatorText describe(const ExprText& text, const TableFunction& op);
OperatorText describe(const ExprText& text, const CteScan& op);
OperatorText describe(const ExprText& text, const Filter& op);
OperatorText describe(const ExprText& text, const Project& op);
OperatorText describe(const ExprText& text, const Aggregate& op);
OperatorText describe(const ExprText& text, const Window& op);
OperatorText describe(const ExprText& text, const UnionAll& op);
OperatorText describe(const ExprText& text, const Limit& op);
OperatorText describe(const ExprText& text, const Recursion& op);
OperatorText describe(const ExprText& text, const WorkScan& op);

}  // namespace sextant
