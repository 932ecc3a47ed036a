sources += files('cells.c', 'csv.c', 'headings.c', 'matrix.c', 'points.c', 'timestamps.c')
