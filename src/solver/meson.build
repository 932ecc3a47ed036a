sources += files('arrow.c', 'callbacks.c', 'corrector.c', 'cvode.c', 'grazing.c', 'integrator.c',
  'interpolate.c', 'loop_model.c', 'loop_runner.c', 'metrics.c', 'reduction.c', 'samples.c',
  'simulate.c', 'stiffness.c', 'tolerance.c', 'vector.c', 'window.c')
