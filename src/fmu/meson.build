sources += files('description.c', 'instance.c', 'load.c')
