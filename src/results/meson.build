sources += files('create.c', 'h5.c', 'merge.c', 'place.c', 'reader.c', 'schema.c', 'writer.c')
