sources += files('checkpoint.c', 'create.c', 'h5.c', 'merge.c',
  'output_file.c', 'reader.c', 'schema.c', 'writer.c')
