sources += files('matrix.c', 'model.c', 'random.c', 'scope.c')
