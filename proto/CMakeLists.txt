find_package(Protobuf CONFIG REQUIRED GLOBAL)
find_package(gRPC CONFIG REQUIRED GLOBAL)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_target(sextant_generated)

# sextant_proto_library(NAME messages|services PATTERN...) makes the library sextant_NAME from the
# files that match.
function(sextant_proto_library name kind)
  file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  if(kind STREQUAL services)
    set(suffix .grpc.pb)
    set(flags --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  else()
    set(suffix .pb)
    set(flags --cpp_out=${generated})
  endif()
  list(TRANSFORM protos REPLACE "(.*)\\.proto" "${generated}/\\1${suffix}.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM sources REPLACE "cc$" "h" OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${sources} ${headers} DEPENDS ${protos}
    COMMAND protobuf::protoc -I. ${flags} ${protos}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  add_custom_target(sextant_${name}_generated DEPENDS ${sources})
  add_dependencies(sextant_generated sextant_${name}_generated)

  add_library(sextant_${name} STATIC ${sources})
  add_dependencies(sextant_${name} sextant_${name}_generated)
  target_compile_options(sextant_${name} PRIVATE -w)
  target_include_directories(sextant_${name} SYSTEM PUBLIC ${generated})
  target_link_libraries(sextant_${name} PUBLIC protobuf::libprotobuf)
endfunction()

sextant_proto_library(proto messages sextant/v1/*.proto sextant/store/v1/*.proto)

sextant_proto_library(substrait_proto messages sextant/substrait/v1/*.proto)

sextant_proto_library(health_proto messages grpc/health/v1/*.proto)

sextant_proto_library(grpc services sextant/v1/*.proto)
target_link_libraries(sextant_grpc PUBLIC sextant_proto gRPC::grpc++)
# Stubs only pass calls on to the library.
target_compile_options(sextant_grpc PRIVATE -O0)
set_target_properties(sextant_grpc PROPERTIES UNITY_BUILD ON)

# The messages for clients/python, where it is used in place. Its wheel compiles its own.
file(GLOB api CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sextant/v1/*.proto)
set(python ${PROJECT_BINARY_DIR}/python)
file(MAKE_DIRECTORY ${python})
list(TRANSFORM api REPLACE "(.*)\\.proto" "${python}/\\1_pb2.py" OUTPUT_VARIABLE modules)
add_custom_command(OUTPUT ${modules} DEPENDS ${api}
  COMMAND protobuf::protoc -I. --python_out=${python} --pyi_out=${python} ${api}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(sextant_python_generated DEPENDS ${modules})
add_dependencies(sextant_proto_generated sextant_python_generated)
