#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "optimizer/estimate/table_estimate.h"

// Tries conditions on real values, where summaries cannot answer.

namespace sextant {

// Whether the table's sample holds all that the condition needs.
bool can_try(const Expr* condition, const TableEstimate& table);

// Stops once enough rows have passed to tell how many do. Nothing if the evaluation fails.
std::optional<SampleCount> try_on_sample(ExprList conjuncts, const TableEstimate& table,
                                         int64_t now);

// Which of the sample's first rows pass.
std::optional<std::vector<uint8_t>> sample_rows_passing(ExprList conjuncts,
                                                        const TableEstimate& table, size_t rows,
                                                        int64_t now);

// Those of some ascending rows of the sample, or of `rows`, that pass. It throws what they throw.
std::vector<uint32_t> select_sampled_rows(ExprList conjuncts, const TableEstimate& table,
                                          Selection among, int64_t now,
                                          const RowSample* rows = nullptr);

// Whether the rows that pass a filter are too few for the uniform sample, and may be among the
// rare.
bool escapes_sample(double selectivity, const TableEstimate& table);
// Which of the rows with rare values pass. None if that cannot be told.
std::vector<uint32_t> rare_rows_passing(ExprList conjuncts, const TableEstimate& table,
                                        int64_t now);

// For a condition on one advancing column: how many of the rows that it is predicted to have gained
// pass.
std::optional<double> try_on_predicted_values(const Expr* condition, const ColumnEstimate& column,
                                              int64_t now);

// For a condition on one column, by the frequent values and the bounds of the buckets: the fraction
// of the rows that are not NULL. Nothing if those are too few to tell.
std::optional<double> try_on_listed_values(const Expr* condition, const ColumnEstimate& column,
                                           int64_t now);

// Of the rows of a filtered table, the fraction whose key lies in the range, as far as its sample
// tells. A filter often goes with the key, as a month does with the key of a day. Where few sampled
// rows pass, it is taken to ask for rows that are in the range.
double fraction_with_key_in(const Estimate& relation, const ColumnEstimate& key,
                            const ValueRange& range, int64_t now);

// The same for an unfiltered table, whose column `via` is joined to a filtered one's `partner_key`.
// Only a filter that confines that key to a stretch tells anything. Nothing without samples.
std::optional<double> fraction_with_key_in(const Estimate& partner,
                                           const ColumnEstimate& partner_key,
                                           const ColumnEstimate& via, const ColumnEstimate& key,
                                           const ValueRange& range, int64_t now);

}  // namespace sextant
