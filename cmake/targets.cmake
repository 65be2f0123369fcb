# Every target is one folder, whose .cc files are compiled together: they are small beside the
# headers that they all include, so this takes a third of the time.

# With no absolute path in those sources, ccache serves a clone in any folder.
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})
# GCC takes the move of an inlined vector for a read of its unused places.
add_compile_options($<$<CONFIG:Release>:-Wno-maybe-uninitialized>)

# Counting bits in one instruction. Wider instructions than these are chosen at run time. With SSE4.2
# Abseil hashes in another way than the libraries were built to, and protobuf's maps lose their keys.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options("$<$<CONFIG:Release>:-mpopcnt;-msse4.1>")
endif()

# The two passes of a profile-guided build, which ./dev runs for the preset "optimized". Code that
# the training does not reach, or that has changed since, is optimized as usual.
if(SEXTANT_PROFILE STREQUAL generate)
  add_compile_options(-fprofile-generate -w)
  add_link_options(-fprofile-generate)
elseif(SEXTANT_PROFILE STREQUAL use)
  add_compile_options(-fprofile-use -fprofile-partial-training -fprofile-correction -w)
  add_link_options(-w)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
endif()

if(SEXTANT_SANITIZER)
  add_compile_options(-fsanitize=${SEXTANT_SANITIZER} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SEXTANT_SANITIZER})
  add_compile_options(-imacros${PROJECT_SOURCE_DIR}/cmake/plain_libraries.h)
  # With these checks GCC cannot compile Abseil's hash tables. A null pointer still crashes.
  add_compile_options(-fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
endif()

# Parsing these headers is most of the time that a small file takes to compile.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cc CONTENT "")
add_library(sextant_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cc)
target_link_libraries(sextant_precompiled PRIVATE absl::strings)
target_precompile_headers(sextant_precompiled PRIVATE
  <algorithm> <atomic> <chrono> <cmath> <format> <functional> <map> <memory> <mutex> <optional>
  <ranges> <span> <string> <variant> <vector>
  <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
  <absl/container/inlined_vector.h> <absl/strings/str_cat.h> <absl/strings/str_join.h>)

function(sextant_folder_sources target folder)
  list(TRANSFORM folder APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  target_precompile_headers(${target} REUSE_FROM sextant_precompiled)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # GCC takes a class in an included file for one that other files use.
  target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
endfunction()

# sextant_library(NAME FOLDER [DEPENDENCY...]) makes the static library sextant_NAME. Folders that
# call one another are given as one list.
function(sextant_library name folder)
  add_library(sextant_${name} STATIC)
  sextant_folder_sources(sextant_${name} "${folder}")
  target_link_libraries(sextant_${name} PUBLIC ${ARGN})
endfunction()

# sextant_test(NAME FOLDER [DEPENDENCY...]) makes the GoogleTest program NAME_test.
function(sextant_test name folder)
  add_executable(${name}_test)
  sextant_folder_sources(${name}_test ${folder})
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  sextant_cold_code(${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# sextant_tight_loops(TARGET...) is for code that runs once a row: loops are vectorised, and split
# on the tests that do not change within them.
function(sextant_tight_loops)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3>)
  endforeach()
endfunction()

# sextant_cold_code(TARGET...) is for code whose speed matters less than that of compiling it.
function(sextant_cold_code)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
    # The precompiled header serves only at the level of optimization that it was made with.
    set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endforeach()
endfunction()
