#include "optimizer/catalog/declared_function.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>

#include "optimizer/catalog/definition.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/error.h"

namespace sextant {

void validate(const DeclaredFunction& function) {
  constexpr size_t kMostArguments = 100;
  constexpr size_t kMostOverloads = 100;
  const auto require = [&](bool holds, std::string_view fault,
                           ErrorCode code = ErrorCode::InvalidArgument) {
    if (!holds) throw Error(code, absl::StrCat("function \"", function.name, "\" ", fault));
  };
  check_name("a function", function.name);
  require(!std::ranges::contains(function_names(), function.name), "is built in",
          ErrorCode::AlreadyExists);
  const auto& overloads = function.overloads;
  require(!overloads.empty() && overloads.size() <= kMostOverloads,
          absl::StrCat("needs 1 to ", kMostOverloads, " overloads"));
  for (const auto& overload : overloads) {
    require(overload.arguments.size() <= kMostArguments,
            absl::StrCat("may have at most ", kMostArguments, " arguments"));
    require(overload.result != DataType{} && !std::ranges::contains(overload.arguments, DataType{}),
            "needs a type for each argument and for its result");
    require(std::isfinite(overload.cost) && overload.cost > 0, "needs a positive cost");
    require(std::ranges::count(overloads, overload.arguments,
                               &DeclaredFunction::Overload::arguments) == 1,
            "has two overloads with the same arguments");
  }
}

}  // namespace sextant
