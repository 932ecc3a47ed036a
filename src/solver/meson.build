sources += files('arrow.c', 'callbacks.c', 'corrector.c', 'cvode.c', 'grazing.c', 'integrator.c',
  'interpolate.c', 'loop_model.c', 'loop_runner.c', 'metrics.c', 'reduction.c', 'samples.c',
  'simulate.c', 'stiffness.c', 'tolerance.c', 'vector.c', 'window.c')

# SUNDIALS has no pkg-config file. Version 7 moved its common parts to sundials_core.
dependencies += [
  cc.find_library('sundials_cvode', has_headers: 'cvode/cvode.h'),
  cc.find_library('sundials_core', required: false),
]
