find_package(CLI11 CONFIG REQUIRED)
find_library(libedit edit REQUIRED)

add_subdirectory(proxy)

sextant_library(advisor advisor sextant_wire)
sextant_cold_code(sextant_advisor)

add_executable(sextant)
sextant_folder_sources(sextant cli)
sextant_cold_code(sextant)
target_compile_definitions(sextant PRIVATE SEXTANT_VERSION="${PROJECT_VERSION}")
target_link_libraries(sextant PRIVATE sextant_advisor sextant_rpc sextant_proxy
  CLI11::CLI11 re2::re2 utf8_range::utf8_validity ${libedit})

# cpp/ is a project of its own. Its header is put where it would be installed, for the linter.
configure_file(cpp/client.h ${PROJECT_BINARY_DIR}/generated/sextant/client.h COPYONLY)

# The program is installed with every library that it needs except the C library.
set_target_properties(sextant PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/sextant")
target_link_options(sextant PRIVATE LINKER:--disable-new-dtags)
install(CODE "if(POLICY CMP0207)\n  cmake_policy(SET CMP0207 NEW)\nendif()")
install(TARGETS sextant RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin)
install(RUNTIME_DEPENDENCY_SET libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util)\\.so"
  LIBRARY DESTINATION lib/sextant)
