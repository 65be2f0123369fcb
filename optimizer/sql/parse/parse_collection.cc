// Arrays, lists, structs and lambdas. Sextant computes none of them, so the parser only has to find
// where each ends and which expressions it holds.

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

// ARRAY[...], ARRAY(query) or array(...).
const ast::Expr* Parser::array_expression() {
  const Token& first = peek();
  const ast::Name word = label();
  if (at("[")) return list_literal(first.begin);
  if (at_subquery())
    return make(first.begin,
                ast::Special{.construct = "ARRAY", .name = "array", .query = subquery()});
  return call(first, {.name = word.text, .function = word, .refusal = "ARRAY"});
}

// [a, b], or [x + 1 FOR x IN list IF x > 0].
const ast::Expr* Parser::list_literal(Offset start) {
  ast::Special form{"ARRAY", "array"};
  expect("[");
  if (!at("]")) expressions();
  if (accept("for")) {
    form.variables = comma_list([&] { return name(); });
    expect("in");
    expression();
    if (accept("if")) expression();
  }
  expect("]");
  return make(start, form);
}

// {'a': 1, b: 2}, where a bare key is a field's name and not a column.
const ast::Expr* Parser::struct_literal(Offset start) {
  const bool is_map = here() != start;
  expect("{");
  while (!accept("}")) {
    if (!is_map && peek(1).is(":")) {
      advance();
    } else {
      expression();
    }
    expect(":");
    expression();
    if (!at("}")) expect(",");
  }
  return make(start, ast::Special{is_map ? "a map" : "a struct"});
}

// LAMBDA x, y: x + y
const ast::Expr* Parser::lambda_expression() {
  const Nested nested(*this);
  const Token& first = advance();
  const ast::Names variables = comma_list([&] { return name(); });
  expect(":");
  expression();
  return written(first,
                 make(first.begin, ast::Special{.construct = "a lambda", .variables = variables}),
                 Precedence::Lambda);
}

// Consumes all consecutive subscripts, because a[1][2:3] is one operation on a two-dimensional
// array rather than two operations.
void Parser::subscripts() {
  while (accept("[")) {
    do {
      if (!at_any({":", "::", "]"})) expression();
    } while (accept_any({":", "::"}));
    expect("]");
  }
}

}  // namespace sextant::sql
