cmake_minimum_required(VERSION 4.0)
project(sextant VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(absl CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto SSL)
find_package(GTest CONFIG REQUIRED)

include(cmake/targets.cmake)
enable_testing()

add_subdirectory(proto)
add_subdirectory(optimizer)
add_subdirectory(exec)
add_subdirectory(exec/storage)
add_subdirectory(statsstore)
add_subdirectory(server)
add_subdirectory(clients)
add_subdirectory(tests)

install(DIRECTORY deploy docs proto/sextant DESTINATION share/sextant)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/sextant)
# Adds the Python client's wheel, the bundled libraries' licences and the files that the docs link
# to. It comes last, since it reads what has been installed.
find_path(conda_environment conda-meta/history PATHS ENV CMAKE_PREFIX_PATH NO_DEFAULT_PATH REQUIRED)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
  \"${conda_environment}/bin/python\" \"${PROJECT_SOURCE_DIR}/tools/complete_install.py\"
  \"${PROJECT_SOURCE_DIR}\" \"${conda_environment}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")")

# Asio has fences that TSan cannot follow, beside locks that it can.
if(SEXTANT_SANITIZER STREQUAL thread)
  target_compile_options(sextant_pool PRIVATE -Wno-tsan)
  target_compile_options(sextant_server PRIVATE -Wno-tsan)
  target_compile_options(sextant_proxy_network PRIVATE -Wno-tsan)
endif()
