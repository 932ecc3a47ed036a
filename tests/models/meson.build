test('conformance', executable('test_conformance', 'test_conformance.c',
    dependencies: [mrac_dep, cmocka, cc.find_library('m')]),
  args: example_plugins)
