sources += files('cases.c', 'column.c', 'comparison.c', 'pool.c', 'statistics.c', 'study.c', 'summary.c',
  'sweep.c')
