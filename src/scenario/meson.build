sources += files('catalog.c', 'expression.c', 'expression_syntax.c', 'keys.c', 'matrix_text.c',
  'reader.c', 'scenario.c', 'shapes.c', 'suggest.c', 'symbols.c', 'table.c', 'tree.c',
  'yaml_read.c', 'yaml_write.c')
dependencies += [
  dependency('yaml-0.1'),
  dependency('muparser'),
  cc.find_library('dl', required: false),
]
