find_package(hwy CONFIG REQUIRED)

sextant_library(data data sextant_ir hwy::hwy hwy::hwy_contrib)
sextant_library(cache cache sextant_data)
sextant_library(pipeline pipeline sextant_cache)
sextant_library(operators operators sextant_pipeline)
sextant_library(pool pool sextant_operators)

sextant_tight_loops(sextant_types sextant_functions sextant_data sextant_cache sextant_operators)
# Highway includes simd.cc once for each instruction set, so it cannot be part of a unity build.
set_source_files_properties(data/simd.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
