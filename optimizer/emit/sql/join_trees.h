#pragma once

#include <string>
#include <vector>

#include "optimizer/emit/chosen_tree.h"

namespace sextant::sql_out {

// Returns the tree's joins in the JSON form that SqlBundle.join_trees of the API describes.
std::vector<std::string> join_trees(const ChosenTree& tree);

}  // namespace sextant::sql_out
