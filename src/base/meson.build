sources += files('model.c', 'random.c', 'scope.c')
