#include <absl/strings/numbers.h>

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

ast::Name Parser::function_name() {
  const ast::Name function = name("a function name");
  refuse(".", "a function in a schema");
  return function;
}

// A parameter may have a name before its type, which is skipped.
std::span<const ast::TypeName* const> Parser::parameter_types() {
  if (accept_all({"(", ")"})) return {};
  return in_parentheses([&] {
    return comma_list([&] {
      if (at_any({"out", "inout", "variadic"}))
        source().unsupported(here(), "an OUT or VARIADIC parameter");
      accept("in");
      if (at_name(1) && !at_any({"precision", "varying", "without", "unsigned"}, 1)) name();
      const ast::TypeName* type = type_name();
      if (at_any({"default", "="})) source().unsupported(here(), "a parameter with a default");
      return type;
    });
  });
}

ast::CreateFunction Parser::create_function(bool or_replace) {
  ast::CreateFunction function{
      .name = function_name(), .or_replace = or_replace, .arguments = parameter_types()};
  expect("returns");
  if (at_any({"setof", "table"})) source().unsupported(here(), "a function that returns rows");
  function.result = type_name();
  while (function_option(function)) {
  }
  return function;
}

bool Parser::function_option(ast::CreateFunction& function) {
  if (accept("immutable")) {
    function.volatility = Volatility::Immutable;
  } else if (accept("stable")) {
    function.volatility = Volatility::Stable;
  } else if (accept("strict") || accept_all({"returns", "null", "on", "null", "input"})) {
    function.strict = true;
  } else if (accept("cost")) {
    float cost = 0;
    if (peek().kind != TokenKind::Number || !absl::SimpleAtof(peek().text, &cost))
      fail_expected("a number");
    advance();
    function.cost = cost;
  } else if (accept_any({"language", "parallel", "security"})) {
    // These options and the function's body matter only to the engine.
    label();
  } else if (accept("as")) {
    comma_list([&] { return string_literal(); });
  } else {
    return accept_any({"volatile", "leakproof"}) || accept_all({"called", "on", "null", "input"});
  }
  return true;
}

ast::DropFunction Parser::drop_function() {
  ast::DropFunction drop{.if_exists = accept_all({"if", "exists"}), .name = function_name()};
  if (at("(")) drop.arguments = parameter_types();
  return drop;
}

}  // namespace sextant::sql
