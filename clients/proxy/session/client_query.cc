#include "clients/proxy/session/client_query.h"

#include "clients/proxy/session/parameter_value.h"

namespace sextant::proxy {

frontend::Bind ClientQuery::bind() const {
  return is_simple() ? frontend::Bind{} : frontend::read_bind(bind_body);
}

v1::PlanRequest ClientQuery::plan_request(std::string_view search_path,
                                          std::span<const frontend::TypeOid> types) const {
  v1::PlanRequest request;
  request.set_sql(statement.text.substr(statement.glance.explained_at));
  request.set_engine("postgres");
  request.add_renderings(v1::RENDERING_SQL);
  auto& settings = *request.mutable_settings();
  settings["dialect"] = "postgres";
  settings["search_path"] = search_path;
  settings["keep_parameters"] = "true";

  const frontend::Bind fields = bind();
  const std::vector<frontend::TypeOid>& declared = statement.declared_types;
  for (size_t i = 0; i < fields.values.size(); ++i) {
    v1::Value& value = *request.add_parameters();
    if (!fields.values[i]) continue;
    value = value_for_estimates({.bytes = *fields.values[i],
                                 .type = i < types.size() ? types[i] : 0,
                                 .is_binary = fields.value_formats.of(i) != 0,
                                 .is_declared = i < declared.size() && declared[i] != 0});
  }
  return request;
}

}  // namespace sextant::proxy
