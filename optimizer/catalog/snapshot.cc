#include "optimizer/catalog/snapshot.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <utility>

#include "optimizer/types/error.h"

namespace sextant {
namespace {

constexpr std::string_view kEndOfPart{"\0", 1};

// Catalog, schema and name.
struct FullName {
  Identifier catalog;
  Identifier schema;
  Identifier name;
};

FullName exactly(const QualifiedName& name) {
  return {{name.catalog, true}, {name.schema, true}, {name.name, true}};
}

FullName complete(std::span<const Identifier> name, std::string_view path_entry) {
  if (name.empty() || name.size() > 3) {
    throw Error(ErrorCode::InvalidArgument, "a name has the form [[catalog.]schema.]table");
  }
  FullName full{{kDefaultCatalog}, {path_entry}, name.back()};
  if (const size_t dot = path_entry.find('.'); dot != std::string_view::npos) {
    full.catalog = {path_entry.substr(0, dot)};
    full.schema = {path_entry.substr(dot + 1)};
  }
  if (name.size() >= 2) full.schema = name[name.size() - 2];
  if (name.size() == 3) full.catalog = name[0];
  return full;
}

std::string spelling(const FullName& name) {
  return absl::StrCat(name.catalog.text, kEndOfPart, name.schema.text, kEndOfPart, name.name.text,
                      kEndOfPart);
}

// Names that differ only in case have this prefix of their keys in common.
std::string folded(const FullName& name) { return absl::AsciiStrToLower(spelling(name)); }

std::string key_of(const QualifiedName& name) {
  return folded(exactly(name)) + spelling(exactly(name));
}

// Of a name that agrees apart from case. 0: no match. Where several match an unquoted name, the one
// in lower case wins, as it would in PostgreSQL.
int match_quality(Identifier written, std::string_view stored) {
  if (written.quoted) return written.text == stored ? 1 : 0;
  if (absl::AsciiStrToLower(stored) == stored) return 3;
  return written.text == stored ? 2 : 1;
}

}  // namespace

// A treap with path copying: a change makes a logarithmic number of nodes and shares the rest.
struct Snapshot::Node {
  using Link = std::shared_ptr<const Node>;

  struct Entry {
    std::string key;
    size_t priority = 0;
    Relation relation;
  };

  std::shared_ptr<const Entry> entry;
  Link left;
  Link right;

  Link over(Link new_left, Link new_right) const {
    return std::make_shared<const Node>(entry, std::move(new_left), std::move(new_right));
  }

  // The entries before `key`, and those after it.
  static std::pair<Link, Link> split(const Link& node, std::string_view key) {
    if (!node) return {};
    if (node->entry->key == key) return {node->left, node->right};
    if (node->entry->key < key) {
      auto [before, after] = split(node->right, key);
      return {node->over(node->left, std::move(before)), std::move(after)};
    }
    auto [before, after] = split(node->left, key);
    return {std::move(before), node->over(std::move(after), node->right)};
  }

  static Link concatenate(const Link& before, const Link& after) {
    if (!before || !after) return before ? before : after;
    if (before->entry->priority > after->entry->priority) {
      return before->over(before->left, concatenate(before->right, after));
    }
    return after->over(concatenate(before, after->left), after->right);
  }

  // Visits the entries whose keys follow `key`, in order, while `visit` returns true.
  static bool scan(const Link& node, std::string_view key,
                   const std::function<bool(const Entry&)>& visit) {
    if (!node) return true;
    if (node->entry->key > key && !(scan(node->left, key, visit) && visit(*node->entry))) {
      return false;
    }
    return scan(node->right, key, visit);
  }

  static Relation find(const Link& root, const FullName& name) {
    const std::string prefix = folded(name);
    Relation best;
    int best_quality = 0;
    scan(root, prefix, [&](const Entry& entry) {
      if (!entry.key.starts_with(prefix)) return false;
      const QualifiedName& stored = entry.relation.name();
      const int quality = match_quality(name.catalog, stored.catalog) *
                          match_quality(name.schema, stored.schema) *
                          match_quality(name.name, stored.name);
      if (quality > best_quality) {
        best = entry.relation;
        best_quality = quality;
      }
      return true;
    });
    return best;
  }
};

QualifiedName qualify(std::span<const Identifier> name, std::span<const std::string> search_path) {
  const FullName full = complete(name, search_path.empty() ? kDefaultSchema : search_path.front());
  return {std::string(full.catalog.text), std::string(full.schema.text),
          std::string(full.name.text)};
}

std::string display_name(const QualifiedName& name) {
  if (name.catalog != kDefaultCatalog) {
    return absl::StrCat(name.catalog, ".", name.schema, ".", name.name);
  }
  return name.schema == kDefaultSchema ? name.name : absl::StrCat(name.schema, ".", name.name);
}

Relation Snapshot::find(std::span<const Identifier> name,
                        std::span<const std::string> search_path) const {
  for (const std::string& entry : search_path) {
    if (Relation found = Node::find(root_, complete(name, entry))) return found;
  }
  if (!search_path.empty() && name.size() == 1) return {};
  return Node::find(root_, complete(name, kDefaultSchema));
}

Relation Snapshot::find(const QualifiedName& name) const {
  return Node::find(root_, exactly(name));
}

void Snapshot::for_each(const std::function<void(const Relation&)>& visit) const {
  for_each_after({}, [&](const Relation& relation) {
    visit(relation);
    return true;
  });
}

void Snapshot::for_each_after(const QualifiedName& after,
                              const std::function<bool(const Relation&)>& visit) const {
  Node::scan(root_, key_of(after), [&](const Node::Entry& entry) { return visit(entry.relation); });
}

Snapshot Snapshot::with(Relation relation) const {
  std::string key = key_of(relation.name());
  const auto [before, after] = Node::split(root_, key);
  const size_t priority = std::hash<std::string>{}(key);
  const auto node = std::make_shared<const Node>(
      std::make_shared<const Node::Entry>(std::move(key), priority, std::move(relation)));
  Snapshot next = at_version(version_ + 1);
  next.root_ = Node::concatenate(Node::concatenate(before, node), after);
  return next;
}

Snapshot Snapshot::without(const QualifiedName& name) const {
  const auto [before, after] = Node::split(root_, key_of(name));
  Snapshot next = at_version(version_ + 1);
  next.root_ = Node::concatenate(before, after);
  return next;
}

Snapshot Snapshot::at_version(uint64_t version) const {
  Snapshot renumbered = *this;
  renumbered.version_ = version;
  return renumbered;
}

}  // namespace sextant
