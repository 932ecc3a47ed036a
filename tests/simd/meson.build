test('simd kernels', executable('test_kernels', 'test_kernels.c',
  dependencies: [mrac_internal_dep, cmocka]))
