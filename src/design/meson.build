sources += files('climb.c', 'ellipsoid.c', 'matching.c', 'search.c')
