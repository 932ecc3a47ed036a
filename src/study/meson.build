sources += files(
  'cases.c',
  'pool.c',
  'study.c',
  'sweep.c',
)
