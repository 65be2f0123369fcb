find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED GLOBAL)

sextant_library(server .
  sextant_sql sextant_planner sextant_sql_out sextant_html sextant_substrait_export sextant_ledger
  sextant_history sextant_tables sextant_pool prometheus-cpp::pull spdlog::spdlog absl::log_initialize)
foreach(folder access catalog history planning statements statistics)
  sextant_folder_sources(sextant_server ${folder})
endforeach()

sextant_library(rpc rpc sextant_server sextant_grpc sextant_health_proto gRPC::grpc++_reflection
  OpenSSL::SSL)
