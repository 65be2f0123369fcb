find_package(CLI11 CONFIG REQUIRED)
find_library(libedit edit REQUIRED)

add_executable(sextant)
sextant_folder_sources(sextant cli)
sextant_cold_code(sextant)
target_compile_definitions(sextant PRIVATE SEXTANT_VERSION="${PROJECT_VERSION}")
target_link_libraries(sextant PRIVATE sextant_rpc CLI11::CLI11 re2::re2 utf8_range::utf8_validity ${libedit})
