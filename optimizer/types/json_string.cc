#include "optimizer/types/json_string.h"

#include <nlohmann/json.hpp>

namespace sextant {

std::string json_string(std::string_view text) {
  return nlohmann::json(std::string(text))
      .dump(/*indent=*/-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace);
}

}  // namespace sextant
