test('approx', executable('test_approx', 'test_approx.c',
  dependencies: [mrac_internal_dep, cmocka]))
