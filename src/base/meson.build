sources += files('coroutines.c', 'matrix.c', 'memo.c', 'model.c', 'random.c', 'riccati.c',
  'scope.c', 'text.c', 'turning_points.c')
