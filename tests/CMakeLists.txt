sextant_library(test_ddl support/ddl sextant_sql)

sextant_test(types unit/types sextant_types)
sextant_test(functions unit/functions sextant_ir)
sextant_test(search unit/search sextant_search)
sextant_test(plans plans sextant_planner sextant_explain sextant_test_ddl)
sextant_test(exec unit/exec sextant_pool)
sextant_test(sql unit/sql sextant_test_ddl sextant_substrait sextant_explain sextant_planner)
sextant_test(catalog unit/catalog sextant_catalog)
sextant_test(store unit/store sextant_store sextant_ledger)
sextant_test(history unit/history sextant_history sextant_parse)
sextant_test(proxy unit/proxy sextant_relay)
sextant_test(storage unit/storage sextant_tables)

add_executable(plan_load EXCLUDE_FROM_ALL bench/driver/plan_load.cc)
target_link_libraries(plan_load PRIVATE sextant_planner sextant_sql sextant_ledger gRPC::grpc++)

find_package(benchmark CONFIG REQUIRED)
add_executable(kernels EXCLUDE_FROM_ALL bench/driver/kernels.cc)
target_link_libraries(kernels PRIVATE sextant_data benchmark::benchmark_main)

add_library(disk_faults SHARED support/preload/disk_faults.cc)
