sources += files('cells.c', 'clock.c', 'columns.c', 'csv.c', 'decimal.c', 'headings.c',
  'matrix.c', 'points.c')
