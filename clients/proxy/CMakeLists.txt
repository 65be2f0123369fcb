find_package(prometheus-cpp CONFIG REQUIRED)
find_library(libpq pq REQUIRED)

# Embed the Python client's queries of PostgreSQL's catalog as C++ strings.
foreach(name functions place settings statistics tables types)
  set(path ${PROJECT_SOURCE_DIR}/clients/python/sextant_client/engines/postgres_sql/${name}.sql)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} ${name}_sql)
endforeach()
configure_file(daemon/catalog_sql.h.in ${PROJECT_BINARY_DIR}/generated/sextant/catalog_sql.h @ONLY)

sextant_library(relay "protocol;session" sextant_wire utf8_range::utf8_validity)
sextant_library(proxy_network network sextant_relay sextant_server OpenSSL::SSL)
sextant_library(proxy daemon sextant_proxy_network sextant_rpc prometheus-cpp::pull ${libpq})
sextant_cold_code(sextant_proxy)
