# C unit tests, and what the pytest suite needs built. pytest itself is run by tools/test.
cmocka = dependency('cmocka', required: false, disabler: true)

subdir('scenario')
subdir('results')
subdir('study')
subdir('simd')
subdir('equations')
subdir('loop')
subdir('models')
subdir('approx')
subdir('fuzz')
