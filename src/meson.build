private_include = [public_include, include_directories('.')]

# Each folder adds to these, and uses only the folders before it.
sources = model_sources
kernel_libraries = []

subdir('base')
subdir('simd')
subdir('equations')
subdir('scenario')
subdir('scenario/arrays')
subdir('scenario/tables')
subdir('features')
subdir('ode')
subdir('design')
subdir('diagram')
subdir('plant')
subdir('hardware')
subdir('controller')
subdir('loop')
subdir('loop/abreast')
subdir('results')
subdir('approx')
subdir('fmu')
subdir('catalog')
subdir('analysis')
subdir('study')
subdir('codegen')

# Long vectors go to the kernels. The loops that remain have a few turns, and preparing them for
# vector instructions or aligning them only slows them. A run is about a tenth faster without that.
short_loops = cc.get_supported_arguments('-fno-tree-vectorize', '-fno-align-loops', '-fno-plt')

libmrac = shared_library('mrac', sources,
  c_args: ['-DMRAC_BUILT_IN', short_loops],
  include_directories: private_include,
  dependencies: dependencies,
  link_whole: kernel_libraries,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true)

# For programs that use the public API.
mrac_dep = declare_dependency(link_with: libmrac, include_directories: public_include)

# For unit tests and fuzzers, which also reach the hidden functions.
mrac_internal_dep = declare_dependency(
  link_with: [static_library('mrac-internal', objects: libmrac.extract_all_objects(recursive: false),
    build_by_default: false)] + kernel_libraries,
  include_directories: private_include,
  dependencies: dependencies)

install_subdir('../include/mrac', install_dir: get_option('includedir'))
# The library is shared only, so its own dependencies are no concern of its users.
import('pkgconfig').generate(name: 'mrac',
  description: 'Simulation of closed-loop model reference adaptive control',
  libraries: ['-L${libdir}', '-lmrac', '-Wl,-rpath,${libdir}'])
