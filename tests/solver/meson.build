test('no allocation while stepping', executable('test_allocation', 'test_allocation.c',
  c_args: get_option('b_sanitize').contains('address') ? ['-DSANITIZED'] : [],
  export_dynamic: true,
  dependencies: [mrac_dep, cmocka]))
