#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "optimizer/estimate/table_estimate.h"

// Evaluates conditions on real values, such as a table's row sample, where histograms and distinct
// counts cannot estimate them.

namespace sextant {

// Whether the condition can be evaluated on the table's sample.
bool can_try(const Expr* condition, const TableEstimate& table);

// Counts the sampled rows that pass the conjuncts, and stops once enough have passed for a good
// estimate. Returns nothing if the evaluation fails.
std::optional<SampleCount> try_on_sample(ExprList conjuncts, const TableEstimate& table,
                                         int64_t now);

// A flag for each of the sample's first `rows` rows, which is 1 if the row passes.
std::optional<std::vector<uint8_t>> sample_rows_passing(ExprList conjuncts,
                                                        const TableEstimate& table, size_t rows,
                                                        int64_t now);

// Returns the rows in `among` that pass the conjuncts. `among` holds ascending row numbers in the
// table's uniform sample, or in `rows` if that is given. Errors from the evaluation are not caught.
std::vector<uint32_t> select_sampled_rows(ExprList conjuncts, const TableEstimate& table,
                                          Selection among, int64_t now,
                                          const RowSample* rows = nullptr);

// Whether a filter with this selectivity passes too few rows of the uniform sample, and the table
// has a sample of rare values (RowSample::rare) to try instead.
bool escapes_sample(double selectivity, const TableEstimate& table);
// The rows of the sample of rare values that pass. Empty if the conjuncts cannot be evaluated
// there.
std::vector<uint32_t> rare_rows_passing(ExprList conjuncts, const TableEstimate& table,
                                        int64_t now);

// How many of the predicted new rows pass a condition on one advancing column.
std::optional<double> try_on_predicted_values(const Expr* condition, const ColumnEstimate& column,
                                              int64_t now);

// Evaluates a condition on one column's frequent values and histogram bounds, and returns the
// fraction of its non-NULL rows that pass. Returns nothing if too few values are listed.
std::optional<double> try_on_listed_values(const Expr* condition, const ColumnEstimate& column,
                                           int64_t now);

// The fraction of a filtered table's rows whose key lies in the range, according to its sample. A
// filter is often correlated with the key, as a month is with the key of a table of days. If few
// sampled rows pass, the filter is assumed to select rows in the range.
double fraction_with_key_in(const Estimate& relation, const ColumnEstimate& key,
                            const ValueRange& range, int64_t now);

// The same fraction for an unfiltered table whose column `via` is joined to `partner_key` of the
// filtered table `partner`. Returns nothing unless both tables have samples, and the filter
// confines `partner_key` to a narrow range.
std::optional<double> fraction_with_key_in(const Estimate& partner,
                                           const ColumnEstimate& partner_key,
                                           const ColumnEstimate& via, const ColumnEstimate& key,
                                           const ValueRange& range, int64_t now);

}  // namespace sextant
