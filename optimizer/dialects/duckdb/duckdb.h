#pragma once

#include <memory>
#include <optional>
#include <string>

#include "optimizer/dialects/reader.h"
#include "optimizer/dialects/target.h"

// The parts of DuckDB's dialect.

namespace sextant::duckdb {

const Reader& reader();
const Spelling& spelling();
std::unique_ptr<Translator> translator(const Target& target, ExprFactory& exprs);
const EngineCatalog& common_functions();
Guard guard(const GuardRequest& request);
std::optional<std::string> column_name(const sql::ast::Expr& expr, ColumnLookup lookup);

std::optional<BinaryText> mean_from_parts(DataType averaged, Certainty certainty);

}  // namespace sextant::duckdb
