#include "optimizer/ir/overload.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "optimizer/types/error.h"

namespace sextant {

Overload resolve_overload(ExprFactory& exprs, std::string_view name, Resolver resolve,
                          ExprList args) {
  absl::InlinedVector<DataType, 4> types;
  for (const Expr* arg : args) types.push_back(arg->type);
  const std::optional<Signature> signature = resolve(types);
  if (!signature) {
    const auto type_name = [](std::string* out, DataType type) { *out += type.name(); };
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat(name, " cannot be applied to (", absl::StrJoin(types, ", ", type_name),
                             "); cast the arguments"));
  }
  return with_signature(exprs, *signature, args);
}

Overload with_signature(ExprFactory& exprs, const Signature& signature, ExprList args) {
  Overload overload{.result = signature.result, .can_fail = signature.can_fail};
  for (size_t i = 0; i < args.size(); ++i) {
    overload.args.push_back(exprs.cast(args[i], signature.arguments[i]));
  }
  return overload;
}

}  // namespace sextant
