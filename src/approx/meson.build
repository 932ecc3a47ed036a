sources += files('assumptions.c', 'barron.c', 'fit.c', 'initial.c', 'interpolant.c',
  'layer.c', 'measure.c', 'model.c', 'mollified.c', 'path_norm.c', 'spectrum.c', 'squares.c',
  'target.c', 'theorems.c', 'tracking.c')

foreach name, flags : instruction_sets
  kernel_libraries += static_library('reflect-' + name, 'reflect.c',
    c_args: flags + ['-ffp-contract=fast', '-DREFLECT=mrac_reflect_' + name],
    include_directories: private_include,
    dependencies: sleef,
    gnu_symbol_visibility: 'hidden',
    pic: true)
endforeach
