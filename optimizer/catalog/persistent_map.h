#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace sextant {

// An immutable map in order of key. It is a treap with path copying: a change makes a logarithmic
// number of nodes and shares the rest.
template <typename T>
class PersistentMap {
 public:
  using Visitor = absl::FunctionRef<bool(const std::string& key, const T& value)>;

  PersistentMap() = default;

  // nullptr if there is none.
  const T* find(std::string_view key) const {
    const Node* node = root_.get();
    while (node != nullptr && node->entry->key != key) {
      node = (key < node->entry->key ? node->left : node->right).get();
    }
    return node != nullptr ? &node->entry->value : nullptr;
  }

  // Visits the entries whose keys follow `key`, in order, while `visit` returns true.
  void for_each_after(std::string_view key, Visitor visit) const { scan(root_, key, visit); }

  PersistentMap with(std::string key, T value) const {
    const auto [before, after] = split(root_, key);
    const size_t priority = std::hash<std::string>{}(key);
    const auto node = std::make_shared<const Node>(
        std::make_shared<const Entry>(std::move(key), priority, std::move(value)));
    return PersistentMap(concatenate(concatenate(before, node), after));
  }

  PersistentMap without(std::string_view key) const {
    const auto [before, after] = split(root_, key);
    return PersistentMap(concatenate(before, after));
  }

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;

  struct Entry {
    std::string key;
    size_t priority = 0;
    T value;
  };

  struct Node {
    std::shared_ptr<const Entry> entry;
    Link left;
    Link right;

    Link over(Link new_left, Link new_right) const {
      return std::make_shared<const Node>(entry, std::move(new_left), std::move(new_right));
    }
  };

  explicit PersistentMap(Link root) : root_(std::move(root)) {}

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

  static bool scan(const Link& node, std::string_view key, Visitor visit) {
    if (!node) return true;
    const Entry& entry = *node->entry;
    if (entry.key > key && !(scan(node->left, key, visit) && visit(entry.key, entry.value))) {
      return false;
    }
    return scan(node->right, key, visit);
  }

  Link root_;
};

}  // namespace sextant
