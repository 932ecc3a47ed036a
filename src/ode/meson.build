sources += files('boundary_layers.c', 'corners.c', 'corrector.c', 'cvode.c',
  'inspection.c', 'integrator.c', 'interpolate.c', 'jacobian.c', 'lifetime.c',
  'newton.c', 'runge_kutta.c', 'sliding.c', 'stiffness.c', 'surfaces.c',
  'switching.c', 'tolerance.c', 'vector.c',
  'shortcuts/arrowhead.c', 'shortcuts/cvode_internals.c',
  'shortcuts/moving_basis.c')
