
sextant_test(types unit/types sextant_types)
sextant_test(functions unit/functions sextant_ir)
