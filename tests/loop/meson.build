test('no allocation while stepping', executable('test_allocation', 'test_allocation.c',
  c_args: get_option('b_sanitize').contains('address') ? ['-DSANITIZED'] : [],
  export_dynamic: true,
  dependencies: [mrac_dep, cmocka]))
test('the host program', executable('test_host', 'test_host.c',
  dependencies: [mrac_dep, cmocka, dependency('gsl')]))
