find_package(Arrow CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)

sextant_library(formats formats sextant_functions Arrow::arrow_shared Parquet::parquet_shared)

sextant_library(tables tables sextant_formats sextant_cache)

sextant_tight_loops(sextant_formats sextant_tables)
