#include "optimizer/wire/engine_catalog_message.h"

#include <absl/strings/str_cat.h>

#include "optimizer/dialects/dialect.h"
#include "optimizer/wire/catalog_message.h"
#include "optimizer/wire/value_message.h"

namespace sextant {

static_assert(wire_enum<v1::EngineCatalog::Kind>(CallKind::Table) == v1::EngineCatalog::KIND_TABLE);

DialectId read_engine_dialect(std::string_view name) {
  const std::optional<DialectId> dialect = find_dialect(name);
  if (!dialect || dialect_of(*dialect).target() == nullptr)
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("no engine has the dialect \"", name, "\""));
  return *dialect;
}

void write_engine_catalog(const EngineCatalog& catalog, v1::EngineCatalog& out) {
  out.set_dialect(name_of(catalog.dialect));
  out.set_database(catalog.database);
  for (const auto& [name, overloads] : catalog.functions) {
    for (const NativeFunction& function : overloads) {
      v1::EngineCatalog::Overload& message = *out.add_overloads();
      message.set_name(name);
      message.set_schema(function.schema);
      message.set_kind(wire_enum<v1::EngineCatalog::Kind>(function.kind));
      message.set_volatility(wire_enum<v1::Function::Volatility>(function.volatility));
      message.set_strict(function.strict);
      message.set_built_in(function.built_in);
      message.set_null_over_no_rows(function.null_over_no_rows);
      message.set_arguments(function.arguments);
      message.set_signature(function.signature);
      for (const Column& result : function.results) write_column(result, *message.add_results());
    }
  }
}

EngineCatalog read_engine_catalog(const v1::EngineCatalog& message) {
  EngineCatalog catalog{.dialect = read_engine_dialect(message.dialect()),
                        .database = message.database()};
  for (const v1::EngineCatalog::Overload& overload : message.overloads()) {
    NativeFunction function{.schema = overload.schema(),
                            .kind = our_enum<CallKind>(overload.kind(), v1::EngineCatalog::Kind_MAX,
                                                       "kind of function"),
                            .strict = overload.strict(),
                            .built_in = overload.built_in(),
                            .null_over_no_rows = overload.null_over_no_rows(),
                            .arguments = overload.arguments(),
                            .signature = overload.signature()};
    if (overload.volatility() != v1::Function::VOLATILITY_UNSPECIFIED) {
      function.volatility =
          our_enum<Volatility>(overload.volatility(), v1::Function::Volatility_MAX, "volatility");
    }
    for (const v1::Table::Column& result : overload.results())
      function.results.push_back(read_column(result));
    catalog.functions[overload.name()].push_back(std::move(function));
  }
  return catalog;
}

}  // namespace sextant
