#pragma once

#include <cstdint>
#include <optional>

#include "optimizer/estimate/estimate.h"
#include "optimizer/estimate/expr_estimate.h"

// Fingerprints identify logical expressions, so that the actual row counts of one plan can inform
// the next. 0 means no fingerprint, and combining 0 with anything gives 0.

namespace sextant {

// Combines two fingerprints whose order matters, such as a function's arguments.
constexpr uint64_t blend(uint64_t a, uint64_t b) {
  if (a == 0 || b == 0) return 0;
  uint64_t bits = (a * 0x9e3779b97f4a7c15) + b;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return (bits ^ (bits >> 31)) | 1;
}

// Adds `b` to the running fingerprint `a` of items whose order does not matter, such as conjuncts.
constexpr uint64_t blend_unordered(uint64_t a, uint64_t b) {
  return a == 0 || b == 0 ? 0 : a + blend(b, 1);
}

uint64_t fingerprint_of(std::string_view name);
// Changes whenever the table's statistics do.
uint64_t fingerprint_of(const Table& table);
uint64_t fingerprint_of(const Expr* expr, const Scope& scope);

// The rows that were last reported for the expression.
std::optional<double> learned_rows(uint64_t fingerprint, const PlanContext& context);

}  // namespace sextant
