#include "optimizer/sql/bind/hints.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "optimizer/catalog/near_miss.h"
#include "optimizer/sql/parse/scanner.h"

namespace sextant::sql {
namespace {

constexpr auto kHintNames = std::to_array<std::pair<std::string_view, HintKind>>({
    {"leading", HintKind::Together},
    {"hash_join", HintKind::HashJoin},
    {"merge_join", HintKind::MergeJoin},
    {"nested_loop", HintKind::NestedLoop},
    {"lookup_join", HintKind::LookupJoin},
    {"build", HintKind::Build},
    {"broadcast", HintKind::Broadcast},
    {"redistribute", HintKind::Redistribute},
    {"index", HintKind::Index},
    {"no_index", HintKind::NoIndex},
    {"rows", HintKind::Rows},
});

[[noreturn]] void reject_hint(const auto&... reason) {
  throw Error(ErrorCode::InvalidArgument, absl::StrCat(reason...));
}

// Rejects a hint that repeats an earlier one's kind and tables, since a table has only one row
// count and one access path.
void reject_second_answer(std::span<const Hint> earlier, const Hint& hint) {
  if (hint.kind != HintKind::Rows && hint.kind != HintKind::Index && hint.kind != HintKind::NoIndex)
    return;
  for (const Hint& other : earlier) {
    if (other.kind == hint.kind && other.mentions == hint.mentions) {
      reject_hint(other.text, " comes before it");
    }
  }
}

// Adds all the hints that `read` returns. If any is invalid, it adds none and gives a warning.
void add_hints(PlanContext& context, std::string_view text, const auto& read) {
  try {
    std::vector<Hint> hints = read();
    if (context.hints.size() + hints.size() > kMaxHints) {
      reject_hint("a query may have ", kMaxHints, " hints, each join of a LEADING counting as one");
    }
    for (const Hint& hint : hints) reject_second_answer(context.hints, hint);
    for (Hint& hint : hints) {
      hint.text = text;
      context.hints.push_back(std::move(hint));
    }
  } catch (const Error& error) {
    context.warn(absl::StrCat("the hint ", text, " is ignored: ", error.what()));
  }
}

Hint index_hint(const TableRef& table, std::string_view name) {
  NearMiss near_miss(name);
  for (const Index& index : table.table->indexes) {
    if (absl::EqualsIgnoreCase(index.name, name)) {
      return {.kind = HintKind::Index, .mentions = {table.mention}, .index = index.name};
    }
    near_miss.consider(index.name);
  }
  reject_hint("\"", table.alias, "\" has no index \"", name, "\"", near_miss.hint());
}

// Reads one hint: NAME(argument...). Commas between arguments are optional.
class HintReader {
 public:
  HintReader(const PlanContext& context, std::span<const std::string_view> words)
      : mentions_(context.builder.mentions()), words_(words) {}

  std::vector<Hint> read() {
    const HintKind kind = kind_named(take());
    if (words_.empty() || take() != "(") reject_hint("it names no table");
    if (kind == HintKind::Together) {
      joined(true);
      if (hints_.empty()) reject_hint("it needs two tables or more");
    } else if (kind == HintKind::Rows) {
      read_rows();
    } else if (kind == HintKind::Index) {
      const TableRef& source = table(take());
      if (peek() == ")") reject_hint("it takes a table and then an index");
      hints_.push_back(index_hint(source, unquoted(take())));
    } else {
      do {
        ColumnSet input = table_or_group(false);
        hints_.push_back({.kind = kind, .mentions = std::move(input)});
      } while (peek() != ")");
    }
    if (take() != ")") reject_hint("it has too many arguments");
    return std::move(hints_);
  }

 private:
  std::string_view peek() const {
    if (words_.empty()) reject_hint("a parenthesis is not closed");
    return words_.front();
  }

  std::string_view take() {
    const std::string_view word = peek();
    words_ = words_.subspan(1);
    return word;
  }

  static std::string_view unquoted(std::string_view word) {
    const bool quoted = word.size() > 2 && (word.front() == '"' || word.front() == '`');
    return quoted ? word.substr(1, word.size() - 2) : word;
  }

  static HintKind kind_named(std::string_view name) {
    NearMiss near_miss(name);
    for (const auto& [known, kind] : kHintNames) {
      if (absl::EqualsIgnoreCase(name, known)) return kind;
      near_miss.consider(known);
    }
    reject_hint("there is no such hint", near_miss.hint());
  }

  const TableRef& table(std::string_view word) const {
    const std::string_view name = unquoted(word);
    const TableRef* found = nullptr;
    NearMiss near_miss(name);
    for (const TableRef& mention : mentions_) {
      near_miss.consider(mention.alias);
      if (!absl::EqualsIgnoreCase(mention.alias, name)) continue;
      if (found != nullptr) reject_hint("\"", name, "\" names several tables; give each an alias");
      found = &mention;
    }
    if (found == nullptr)
      reject_hint("the query reads no table as \"", name, "\"", near_miss.hint());
    return *found;
  }

  ColumnSet table_or_group(bool in_order) {
    if (peek() != "(") return {table(take()).mention};
    if (++groups_ > kMaxHints) reject_hint("it has too many parentheses");
    take();
    ColumnSet group = joined(in_order);
    take();
    return group;
  }

  // Reads the tables up to a closing parenthesis. They are to be joined with each other before any
  // other table, and with `in_order` also from left to right.
  ColumnSet joined(bool in_order) {
    ColumnSet all = table_or_group(in_order);
    while (peek() != ")") {
      const ColumnSet next = table_or_group(in_order);
      if (all.intersects(next)) reject_hint("it names a table twice");
      all |= next;
      if (in_order || peek() == ")")
        hints_.push_back({.kind = HintKind::Together, .mentions = all});
    }
    return all;
  }

  void read_rows() {
    Hint hint{.kind = HintKind::Rows};
    while (words_.size() > 2) hint.mentions.insert(table(take()).mention);
    constexpr double kMostHintedRows = 1e18;
    if (hint.mentions.empty() || !absl::SimpleAtod(take(), &hint.rows) ||
        !(hint.rows >= 0 && hint.rows <= kMostHintedRows)) {
      reject_hint("it takes tables and then a number of rows");
    }
    hint.rows = std::max(hint.rows, 1.0);
    hints_.push_back(std::move(hint));
  }

  const std::vector<TableRef>& mentions_;
  std::span<const std::string_view> words_;
  std::vector<Hint> hints_;
  size_t groups_ = 0;
};

void read_hint_comment(PlanContext& context, std::string_view comment, size_t& room) {
  Scanner scanner(comment);
  Lexeme next = scanner.next();
  const auto text_of = [&](Lexeme lexeme) {
    return comment.substr(lexeme.begin, lexeme.end - lexeme.begin);
  };
  while (next.kind != TokenKind::End && room > 0) {
    Lexeme whole = next;
    std::vector<std::string_view> words;
    for (int depth = 0; next.kind != TokenKind::End;) {
      const std::string_view word = text_of(next);
      whole.end = next.end;
      next = scanner.next();
      if (word != ",") words.push_back(word);
      depth += static_cast<int>(word == "(") - static_cast<int>(word == ")");
      if (depth <= 0 && (words.size() != 1 || text_of(next) != "(")) break;
    }
    if (words.empty()) continue;
    --room;
    add_hints(context, text_of(whole), [&] { return HintReader(context, words).read(); });
  }
}

}  // namespace

void read_hint_comments(PlanContext& context, const Source& source) {
  constexpr std::string_view kOpening = "/*+";
  if (!source.text.contains(kOpening)) return;
  size_t room = 2 * kMaxHints;
  Scanner scanner(source.text, source.dialect);
  for (Lexeme next; (next = scanner.next_with_comments()).kind != TokenKind::End;) {
    const std::string_view text = source.text.substr(next.begin, next.end - next.begin);
    if (next.kind == TokenKind::BlockComment && text.starts_with(kOpening)) {
      read_hint_comment(context, absl::StripSuffix(text.substr(kOpening.size()), "*/"), room);
    }
  }
}

void add_table_option(PlanContext& context, const TableRef& table, std::string_view option,
                      std::string_view index) {
  const std::string text =
      absl::StrCat(table.alias, " TABLE OPTION (", option, index.empty() ? "" : " ", index, ")");
  add_hints(context, text, [&]() -> std::vector<Hint> {
    if (table.table == nullptr) reject_hint("it is for tables alone");
    if (option == "loop") return {{.kind = HintKind::LookupJoin, .mentions = {table.mention}}};
    if (option == "hash") return {{.kind = HintKind::Build, .mentions = {table.mention}}};
    if (option != "index") reject_hint("the options are loop, hash and index");
    return {index_hint(table, index)};
  });
}

}  // namespace sextant::sql
