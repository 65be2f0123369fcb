#pragma once

#include <string>
#include <string_view>

#include "optimizer/sql/statements/bind.h"

namespace sextant::sql {

// The tables and views of cases/schema.sql.
const Snapshot& test_catalog();

std::string read_text(const std::string& path);

// Verifies the query, and gives its result's names and types.
std::string describe_result(const PlanContext& context, const LogicalQuery& query);

// "NOT_FOUND 1:8: message"
std::string describe_error(const Error& error);

// What a query gives, "ok" for any other statement, or else the error.
std::string outcome(std::string_view text, const Snapshot& catalog = test_catalog());

}  // namespace sextant::sql
