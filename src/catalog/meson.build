sources += files('catalog.c', 'keys.c', 'models.c')
