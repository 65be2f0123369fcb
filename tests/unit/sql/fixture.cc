#include "tests/unit/sql/fixture.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <fstream>
#include <sstream>

#include "optimizer/ir/verifier.h"
#include "tests/support/ddl/apply_ddl.h"

namespace sextant::sql {
namespace {

std::string_view code_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::InvalidArgument: return "INVALID";
    case ErrorCode::NotFound: return "NOT_FOUND";
    case ErrorCode::AlreadyExists: return "EXISTS";
    case ErrorCode::FailedPrecondition: return "PRECONDITION";
    case ErrorCode::OutOfRange: return "OUT_OF_RANGE";
    case ErrorCode::ResourceExhausted: return "EXHAUSTED";
    case ErrorCode::Unimplemented: return "UNIMPLEMENTED";
    default: return "OTHER";
  }
}

}  // namespace

std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

const Snapshot& test_catalog() {
  static const Snapshot kCatalog = apply_ddl({}, read_text("tests/unit/sql/cases/schema.sql"));
  return kCatalog;
}

std::string describe_result(const PlanContext& context, const LogicalQuery& query) {
  verify(context.builder, query, "binding");
  return absl::StrJoin(query.result, ", ", [&](std::string* out, const ResultColumn& result) {
    absl::StrAppend(out, result.name, " ", context.builder.exprs().info(result.column).type.name());
  });
}

std::string describe_error(const Error& error) {
  const std::optional<SourcePosition> at = error.position();
  return absl::StrCat(code_name(error.code()),
                      at ? absl::StrCat(" ", at->line, ":", at->column) : "", ": ", error.what());
}

std::string outcome(std::string_view text, const Snapshot& catalog) {
  PlanContext context({.catalog = catalog});
  try {
    return std::visit(
        [&]<typename Bound>(const Bound& bound) -> std::string {
          if constexpr (std::is_same_v<Bound, LogicalQuery>) return describe_result(context, bound);
          if constexpr (requires { bound.rows.result; })
            return describe_result(context, bound.rows);
          return "ok";
        },
        bind_statement(context, ParsedStatement(text)));
  } catch (const Error& error) {
    return describe_error(error);
  }
}

}  // namespace sextant::sql
