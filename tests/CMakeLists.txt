
sextant_test(types unit/types sextant_types)
sextant_test(functions unit/functions sextant_ir)
sextant_test(search unit/search sextant_search)
sextant_test(plans plans sextant_planner sextant_render sextant_sql)
sextant_test(exec unit/exec sextant_pool absl::synchronization)
sextant_one_unit(exec_test)
sextant_test(sql unit/sql sextant_substrait sextant_render)
sextant_one_unit(sql_test)
