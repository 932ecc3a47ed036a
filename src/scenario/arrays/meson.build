sources += files('arrays.c')
