sources += files('catalog.c', 'keys.c', 'models.c', 'shipped_laws.c', 'shipped_plants.c')
