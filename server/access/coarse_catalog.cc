#include "server/access/coarse_catalog.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "optimizer/dialects/profiles.h"
#include "statsstore/sketch/coarse.h"

namespace sextant::server {
namespace {

std::shared_ptr<const Table> coarse_table(const Table& source) {
  auto table = std::make_shared<Table>(source);
  for (std::shared_ptr<const DataFile>& file : table->files) {
    file = std::make_shared<const DataFile>(file->id, file->rows, file->bytes);
  }
  if (source.statistics) {
    table->statistics = std::make_shared<const TableStatistics>(coarsened(*source.statistics));
  }
  return table;
}

}  // namespace

Snapshot CoarseCatalog::of(const Store& store) {
  const std::scoped_lock lock(mutex_);
  const Snapshot source = store.snapshot();
  if (source.version() != coarse_.version()) {
    update_relations(source);
    update_functions_and_profiles(source);
    coarse_ = coarse_.at_version(source.version());
  }
  return coarse_;
}

void CoarseCatalog::update_relations(const Snapshot& source) {
  // Both catalogs list their relations in the same order, so they are walked in step, and an
  // unchanged relation needs no lookup.
  std::vector<Relation> before;
  coarse_.for_each([&](const Relation& relation) { before.push_back(relation); });
  auto old = before.begin();
  const auto forget_old = [&] {
    if (old->table) sources_.erase(old->table->id);
    coarse_ = coarse_.without(old->name());
  };
  source.for_each([&](const Relation& relation) {
    const auto is_at_old = [&] { return old != before.end() && old->name() == relation.name(); };
    for (; old != before.end() && !is_at_old() && !source.find(old->name()); ++old) forget_old();
    if (is_at_old()) {
      const bool same = old->table
                            ? relation.table && sources_[old->table->id].lock() == relation.table
                            : old->view == relation.view;
      if (!same) forget_old();
      ++old;
      if (same) return;
    }
    if (relation.table) sources_[relation.table->id] = relation.table;
    coarse_ = coarse_.with(relation.table ? Relation{coarse_table(*relation.table)} : relation);
  });
  for (; old != before.end(); ++old) forget_old();
}

void CoarseCatalog::update_functions_and_profiles(const Snapshot& source) {
  const Snapshot before = coarse_;
  before.functions().for_each_after("", [&](const std::string& name, const DeclaredFunction&) {
    if (source.function(name) == nullptr) coarse_ = coarse_.with_function({name});
    return true;
  });
  source.functions().for_each_after("", [&](const std::string&, const DeclaredFunction& function) {
    coarse_ = coarse_.with_function(function);
    return true;
  });
  for (const std::string& name : profile_names(before)) coarse_ = coarse_.without_profile(name);
  for (const std::string& name :
       profile_names(source) | std::views::drop(builtin_profiles().size())) {
    coarse_ = coarse_.with_profile(find_profile(source, name));
  }
  coarse_ = coarse_.with_engine_catalogs_of(source);
}

}  // namespace sextant::server
