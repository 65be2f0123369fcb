# The C++ client is a project of its own, built with the engine's compiler, protobuf and gRPC.
cmake_minimum_required(VERSION 3.20)
project(SextantClient VERSION 0.1.0 LANGUAGES CXX)

# Abseil's headers must agree with its libraries on NDEBUG.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)

get_filename_component(proto ../../proto ABSOLUTE)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB api CONFIGURE_DEPENDS RELATIVE ${proto} ${proto}/sextant/v1/*.proto)
list(TRANSFORM api REPLACE "(.*)\\.proto" "${generated}/\\1.pb.cc" OUTPUT_VARIABLE messages)
list(TRANSFORM api REPLACE "(.*)\\.proto" "${generated}/\\1.grpc.pb.cc" OUTPUT_VARIABLE stubs)
list(TRANSFORM api PREPEND ${proto}/ OUTPUT_VARIABLE definitions)
add_custom_command(OUTPUT ${messages} ${stubs} DEPENDS ${definitions}
  COMMAND protobuf::protoc -I. --cpp_out=${generated} --grpc_out=${generated}
    --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${api}
  WORKING_DIRECTORY ${proto})

add_library(sextant_client client.cc ${messages} ${stubs})
add_library(Sextant::client ALIAS sextant_client)
set_target_properties(sextant_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
# These are compiled as one unit, so that gRPC's headers are parsed only once.
set_source_files_properties(client.cc ${stubs} PROPERTIES UNITY_GROUP calls)
configure_file(client.h ${generated}/sextant/client.h COPYONLY)
target_compile_features(sextant_client PUBLIC cxx_std_17)
target_include_directories(sextant_client PUBLIC
  $<BUILD_INTERFACE:${generated}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(sextant_client PUBLIC gRPC::grpc++ protobuf::libprotobuf absl::statusor)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/SextantClient)
write_basic_package_version_file(SextantClientConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS sextant_client EXPORT SextantClientTargets)
install(EXPORT SextantClientTargets NAMESPACE Sextant:: DESTINATION ${package})
install(FILES SextantClientConfig.cmake ${PROJECT_BINARY_DIR}/SextantClientConfigVersion.cmake
  DESTINATION ${package})
install(DIRECTORY ${generated}/sextant TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(DIRECTORY ${proto}/sextant/v1 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sextant)
