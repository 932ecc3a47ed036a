sources += files('gsl_errors.c', 'matrix.c', 'model.c', 'random.c', 'riccati.c', 'scope.c',
  'suggest.c')
