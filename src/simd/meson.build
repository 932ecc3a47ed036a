sources += files('dispatch.c')

instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2', '-mfma'], 'avx512': ['-mavx512f', '-mfma']}
endif
foreach name, flags : instruction_sets
  kernel_libraries += static_library('kernels-' + name, 'arrays.c', 'kernels.c', 'n_vector.c',
    c_args: flags + ['-ffp-contract=fast', '-DKERNELS=mrac_kernels_' + name,
      '-DVECTOR_OPERATIONS=mrac_vector_operations_' + name,
      '-DARRAY_KERNELS=mrac_array_kernels_' + name, '-DKERNELS_NAME="@0@"'.format(name)],
    include_directories: private_include,
    dependencies: [sleef, sundials],
    gnu_symbol_visibility: 'hidden',
    pic: true)
endforeach
