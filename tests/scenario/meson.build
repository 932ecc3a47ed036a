test('table as a matrix', executable('test_table_matrix', 'test_table_matrix.c',
  dependencies: [mrac_internal_dep, cmocka]))
test('dispersed inputs', executable('test_dispersions', 'test_dispersions.c',
  dependencies: [mrac_internal_dep, cmocka]))
