sources += files('catalog.c', 'expression.c', 'expression_syntax.c', 'matrix_text.c',
  'reader.c', 'scenario.c', 'shapes.c', 'symbols.c', 'table.c', 'tree.c',
  'yaml_read.c', 'yaml_write.c')
dependencies += dependency('muparser')
