#pragma once

#include <memory>
#include <span>

#include "optimizer/sql/bind/binder.h"
#include "optimizer/sql/parse/ast_statement.h"
#include "optimizer/sql/statement.h"

namespace sextant::sql {

// A visitor that gives each kind of statement its bound form.
class StatementBinder {
 public:
  StatementBinder(PlanContext& context, const Source& source, std::span<const Value> parameters)
      : context_(context),
        source_(source),
        state_(context, parameters),
        binder_(state_, source, context.settings.search_path, Binder::Text::Request) {}

  // bind.cc
  Statement operator()(const ast::Query* query);
  Statement operator()(const ast::Explain& explain);
  Statement operator()(const ast::Truncate& truncate);
  Statement operator()(const ast::Analyze& analyze);
  Statement operator()(const Set* set) { return *set; }

  // bind_write.cc
  Statement operator()(const ast::Insert& insert);
  Statement operator()(const ast::Modify& modify);
  const Expr* default_value(const Column& column);

  // bind_table.cc
  Statement operator()(const ast::CreateTable& create);

  // bind_alter.cc
  Statement operator()(const ast::AlterTable& alter);

  // bind_catalog.cc
  Statement operator()(const ast::CreateView& create);
  Statement operator()(const ast::Drop& drop);
  Statement operator()(const ast::DropIndex& drop);

  // bind_function.cc
  Statement operator()(const ast::CreateFunction& create);
  Statement operator()(const ast::DropFunction& drop);

 private:
  // A table while ALTER TABLE changes it.
  struct TableDraft {
    Table table;
    Block& old_rows;
    std::vector<const Expr*> values;  // each column of an owned table, computed from the old rows
  };

  LogicalQuery finish(Rows rows);
  Relation find(ast::Path name) const;
  std::shared_ptr<const Table> table_named(ast::Path name);
  std::shared_ptr<const Table> owned_table(ast::Path name);
  Ordinal ordinal(const Table& table, const ast::Name& column) const;
  std::vector<Ordinal> ordinals(const Table& table, ast::Names columns) const;

  Rows inserted_rows(const ast::Insert& insert, const Table& table,
                     std::span<const Ordinal> targets);
  std::vector<const Expr*> new_values(const ast::Modify& modify, const TableRef& target,
                                      Block& block);
  // `quotients` are the columns that hold results of divisions.
  const Expr* stored_value(const Expr* value, const Column& column, Offset at,
                           const ColumnSet& quotients = {});
  const Expr* typed_default(const Source& source, const ast::Expr& expr, const Column& column);

  Column column(const ast::ColumnDefinition& definition, TableKind kind);
  void set_default(Column& column, const ast::ColumnDefault& value);
  void apply(Table& table, const ast::Constraint& constraint);
  void apply(Table& table, const ast::Distribution& distribution);
  void apply(Table& table, const ast::CollectStatistics& collect);
  void apply(Table& table, const ast::SetNotNull& change);
  void apply(Table& table, const ast::SetDefault& change);
  void apply(TableDraft& draft, const ast::AddColumn& add);
  void apply(TableDraft& draft, const ast::DropColumn& drop);
  void apply(TableDraft& draft, const ast::SetType& change);
  void apply(Table& table, const ast::RenameColumn& rename);
  void apply(Table& table, const ast::SetLocation& change);
  void apply(Table& table, const ast::Partition& written);
  void apply(Table& table, const ast::DropPartition& drop);
  void partition(Table& table, const ast::CreateTable& create);
  ForeignKey foreign_key(const Table& table, const ast::Constraint& constraint);

  QualifiedName new_name(ast::Path name) const;
  Relation occupant(ast::Path name) const;
  [[noreturn]] void fail_exists(ast::Path name, const Relation& existing) const;
  void name_columns(Rows& rows, ast::Names names) const;

  PlanContext& context_;
  Source source_;
  BindState state_;
  Binder binder_;
};

}  // namespace sextant::sql
