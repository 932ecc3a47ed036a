sources += files('dispersions.c', 'distribution.c', 'expression.c', 'files.c', 'functions.c',
  'lookup.c', 'model_file.c', 'model_parameters.c', 'node_value.c', 'reader.c', 'scenario.c',
  'shapes.c', 'symbols.c', 'table.c', 'tree.c', 'yaml_hints.c', 'yaml_read.c', 'yaml_write.c')
