
sextant_test(types unit/types sextant_types)
sextant_test(functions unit/functions sextant_ir)
sextant_test(plans plans sextant_planner sextant_render sextant_sql)
