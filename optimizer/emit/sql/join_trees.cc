#include "optimizer/emit/sql/join_trees.h"

#include <absl/strings/str_cat.h>

#include "optimizer/ir/ctes.h"
#include "optimizer/types/json_string.h"

namespace sextant::sql_out {
namespace {

class TreeLister {
 public:
  explicit TreeLister(const ChosenTree& tree) : tree_(tree) {}

  void add(const LogicalNode* root) {
    std::string json = describe(root);
    if (json.starts_with('[')) trees_.push_back(std::move(json));
  }
  std::vector<std::string> take() { return std::move(trees_); }

 private:
  std::string describe(const LogicalNode* node) {
    if (const auto* scan = node->as<Scan>()) return json_string(scan->source.table->name.name);
    if (node->as<Join>() == nullptr) {
      if (node->inputs.size() == 1) return describe(node->input());
      for (const LogicalNode* input : node->inputs) add(input);
      return "null";
    }
    const JoinChoice& choice = tree_.joins.at(node);
    std::string probing = describe(node->left());
    std::string built = describe(node->right());
    if (choice.build == JoinSide::Left) std::swap(probing, built);
    if (choice.copied) built = absl::StrCat("{\"broadcast\":", built, "}");
    return absl::StrCat("[", probing, ",", built, "]");
  }

  const ChosenTree& tree_;
  std::vector<std::string> trees_;
};

}  // namespace

std::vector<std::string> join_trees(const ChosenTree& tree) {
  TreeLister lister(tree);
  for (const uint32_t cte : live_ctes(tree.query)) lister.add(tree.query.ctes[cte].root);
  lister.add(tree.query.root);
  return lister.take();
}

}  // namespace sextant::sql_out
