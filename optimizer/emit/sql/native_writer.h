#pragma once

#include <memory>
#include <string>
#include <vector>

#include "optimizer/dialects/syntax.h"
#include "optimizer/dialects/translator.h"

namespace sextant::sql_out {

// Writes the expressions of a query that came in the engine's own dialect, each as it was written.
class NativeWriter final : public ExprWriter {
 public:
  NativeWriter(const Target& target, const Syntax& syntax, ExprFactory& exprs)
      : ExprWriter(target, exprs), syntax_(syntax), translator_(target.translator(exprs)) {}

  std::string value(const Expr* expr) override { return written(expr, Cohesion::Loose); }
  std::string comparand(const Expr* expr) override;
  std::vector<std::string> conjuncts(ExprList conditions) override;
  std::string aggregate(const AggregateCall& call, std::string_view counts) override;
  std::string window(const WindowCall& call, const Window& window) override;
  std::string sort_key(std::string_view text, SortKey key) const override;
  bool needs_utc() const override { return false; }

 private:
  std::string written(const Expr* expr, Cohesion least);
  std::string bare(const Expr* expr);
  std::string literal(const Expr* expr) const;
  std::string term(const Expr* expr);
  std::string list(ExprList exprs);
  std::string filled(const NativeCall& call, ExprList args);
  std::string case_when(const Expr* expr);
  std::string aggregate_over(const AggregateCall& call, std::string_view over);
  std::string frame(const WindowCall& call, const Window& window) const;
  // Prepares arguments for `translator_`. Each one but a literal becomes a placeholder column,
  // defined as the argument's native text, so that only the call itself is translated.
  ExprVector handed_over(ExprList args);

  const Syntax& syntax_;
  // Writes the few calls to Sextant's own functions that rewrite rules introduce.
  std::unique_ptr<Translator> translator_;
};

}  // namespace sextant::sql_out
