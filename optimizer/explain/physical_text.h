#pragma once

#include <string>

#include "optimizer/explain/operator_text.h"
#include "optimizer/ir/physical.h"

namespace sextant {

OperatorText describe(const ExprText& text, const PlanNode& node);

// Returns a text such as "Hashed(o_orderkey)".
std::string locus_text(const ExprText& text, const Locus& locus);
std::string_view locus_name(LocusKind kind);

}  // namespace sextant
