#include <absl/strings/str_cat.h>

#include "optimizer/sql/parse/parser.h"

namespace sextant::sql {

namespace {

// Whether the function's arguments have a grammar of their own.
bool has_own_grammar(std::string_view function) {
  return function.starts_with("xml") || function.starts_with("json") || function == "columns" ||
         function == "treat" || function == "convert";
}

}  // namespace

// `node` has the function's name, and the cursor is at its arguments.
const ast::Expr* Parser::call(const Token& first, ast::Call node) {
  if (node.name == "columns") source().unsupported(first.begin, "COLUMNS");
  expect("(");
  if (accept("*")) {
    node.star = true;
  } else if (!at(")") && !keyword_arguments(node)) {
    node.distinct = accept("distinct");
    if (!node.distinct) accept("all");
    node.args = comma_list([&] { return argument(node); });
    null_treatment(node);
    if (accept_all({"order", "by"})) node.order = sort_items();
    null_treatment(node);
  }
  if (!at(")") && has_own_grammar(node.name))
    source().unsupported(first.begin, absl::StrCat("this form of ", node.name));
  expect(")");

  null_treatment(node);
  if (peek(1).is("group") && at("within")) within_group(node);
  node.head = tokens_since(first);
  if (accept_all({"filter", "("})) {
    accept("where");
    node.filter = expression();
    expect(")");
  }
  if (accept("over")) {
    node.over =
        arena().make<ast::Window>(at("(") ? window() : ast::Window{.base = name("a window")});
  }
  return make(node.function.at, node);
}

const ast::Expr* Parser::argument(ast::Call& call) {
  if (at_any({"=>", ":="}, 1)) {
    label();
    advance();
    call.refusal = "a named argument";
  } else if (at("variadic") && !at_any({",", ")", "."}, 1)) {
    advance();
    call.refusal = "VARIADIC";
  }
  const ast::Expr* value = expression();
  // As in struct(a AS x).
  if (call.name == "struct" && accept("as")) label();
  return value;
}

void Parser::null_treatment(ast::Call& call) {
  if (accept_all({"ignore", "nulls"})) call.refusal = "IGNORE NULLS";
  call.has_keywords |= accept_all({"respect", "nulls"});
}

// Parses WITHIN GROUP, and rewrites the call as an ordinary aggregate. For example,
// `percentile_cont(0.5) WITHIN GROUP (ORDER BY x)` becomes `quantile_cont(x, 0.5)`.
void Parser::within_group(ast::Call& call) {
  const Offset start = here();
  for (const std::string_view word : {"within", "group", "(", "order", "by"}) expect(word);
  const ast::SortItems order = sort_items();
  expect(")");
  call.has_keywords = true;
  if (call.name == "string_agg" || call.name == "listagg") {
    call.order = order;
    return;
  }
  const bool ascends = order.size() == 1 && order.front().direction == Direction::Ascending;
  if (ascends && call.name == (call.args.empty() ? "mode" : "percentile_disc") &&
      call.args.size() <= 1) {
    call.name = call.args.empty() ? "mode" : "quantile_disc";
    call.args = call.args.empty() ? arena().list({order.front().expr})
                                  : arena().list({order.front().expr, call.args.front()});
    return;
  }
  if (call.name != "percentile_cont" || call.args.size() != 1 || order.size() != 1) {
    call.refusal = "WITHIN GROUP for this function or order";
    return;
  }
  const ast::Expr* fraction = call.args.front();
  if (order.front().direction == Direction::Descending) {
    fraction = make_operator(start, "-", {make_number(start, "1"), fraction});
  }
  call.name = "quantile_cont";
  call.args = arena().list({order.front().expr, fraction});
}

// Parses the arguments of a function that separates them with keywords, such as
// `EXTRACT(year FROM d)`. Returns false for any other function.
bool Parser::keyword_arguments(ast::Call& call) {
  std::vector<const ast::Expr*> args;
  if (call.name == "extract" && peek(1).is("from")) {
    const Offset start = here();
    args.push_back(
        make_string(start, peek().kind == TokenKind::String ? string_literal() : label().text));
    expect("from");
    args.push_back(expression());
  } else if (call.name == "position") {
    const ast::Expr* needle = expression(Precedence::Membership);
    if (at(",")) call.refusal = "POSITION without IN";
    if (!accept(",")) expect("in");
    args = {expression(), needle};
    while (accept(",")) expression();
    call.name = "strpos";
  } else if (std::ranges::contains(syntax().calls_with_unit, call.name) && at_unit_argument()) {
    advance();
    advance();
    expressions();
    call.refusal = "a unit of time as an argument";
  } else if (call.name == "substring" || call.name == "overlay") {
    args.push_back(expression(Precedence::Membership));
    if (accept("similar")) {
      expression();
      expect("escape");
      expression();
      call.refusal = "SUBSTRING with SIMILAR";
    }
    if (accept("placing")) args.push_back(expression());
    if (accept("from")) {
      args.push_back(expression());
    } else if (at("for")) {
      args.push_back(make_number(here(), "1"));
    }
    if (accept("for")) args.push_back(expression());
    while (accept(",")) args.push_back(expression());
  } else if (call.name == "trim") {
    trim_arguments(call);
    call.has_keywords = true;
    return true;
  } else {
    return false;
  }
  call.args = arena().copy(args);
  call.has_keywords = true;
  return true;
}

// Whether a bare word is the first of at least three arguments, as in `dateadd(day, 1, d)`.
bool Parser::at_unit_argument() const {
  if (peek().kind != TokenKind::Word || !peek(1).is(",")) return false;
  size_t ahead = 2;
  while (!at_any({",", ")"}, ahead) && peek(ahead).kind != TokenKind::End)
    ahead += peek(ahead).span + 1;
  return peek(ahead).is(",");
}

void Parser::trim_arguments(ast::Call& call) {
  if (accept("leading")) {
    call.name = "ltrim";
  } else if (accept("trailing")) {
    call.name = "rtrim";
  } else {
    accept("both");
    call.name = "btrim";
  }
  accept("from");
  call.args = expressions();
  if (call.args.size() == 1 && accept("from"))
    call.args = arena().list({expression(), call.args[0]});
}

ast::Window Parser::window() {
  ast::Window window;
  expect("(");
  if (at_name() && !at_any({"partition", "rows", "range", "groups"})) window.base = name();
  if (accept("partition")) {
    expect("by");
    window.partition = expressions();
  }
  if (accept("order")) {
    expect("by");
    window.order = sort_items();
  }
  if (at_any({"rows", "range", "groups"})) window.frame = frame();
  expect(")");
  return window;
}

ast::Frame Parser::frame() {
  const Token& unit = advance();
  ast::Frame frame;
  if (unit.is("rows")) frame.unit = FrameUnit::Rows;
  if (unit.is("groups")) frame.unit = FrameUnit::Groups;
  const bool has_end = accept("between");
  frame.start = frame_bound();
  if (has_end) {
    expect("and");
    frame.end = frame_bound();
  }
  if (frame.start.edge > frame.end.edge || frame.start.edge == FrameEdge::UnboundedFollowing ||
      frame.end.edge == FrameEdge::UnboundedPreceding) {
    source().fail(unit.begin, "the frame cannot end before it starts");
  }
  if (!accept_all({"exclude", "no", "others"}) && accept("exclude")) {
    frame.excludes = true;
    if (!accept_all({"current", "row"}) && !accept_any({"group", "ties"}))
      fail_expected("CURRENT ROW, GROUP, TIES or NO OTHERS");
  }
  frame.tokens = tokens_since(unit);
  return frame;
}

ast::FrameBound Parser::frame_bound() {
  if (accept_all({"current", "row"})) return {FrameEdge::CurrentRow};
  if (accept_all({"unbounded", "preceding"})) return {FrameEdge::UnboundedPreceding};
  if (accept_all({"unbounded", "following"})) return {FrameEdge::UnboundedFollowing};
  const ast::Expr* offset = expression(Precedence::And);
  if (accept("preceding")) return {FrameEdge::Preceding, offset};
  if (!accept("following")) fail_expected("PRECEDING or FOLLOWING");
  return {FrameEdge::Following, offset};
}

ast::SortItems Parser::sort_items() {
  return comma_list([&] {
    ast::SortItem item{at("all") ? make(advance().begin, ast::Star{}) : expression()};
    refuse("using", "ORDER BY with USING");
    const bool descends = accept("desc");
    if (descends) item.direction = Direction::Descending;
    if (!descends) accept("asc");
    item.nulls_first = syntax().nulls_first(descends);
    if (accept("nulls")) {
      item.nulls_first = at("first");
      if (!accept_any({"first", "last"})) fail_expected("FIRST or LAST");
    }
    return item;
  });
}

}  // namespace sextant::sql
