sources += files(
  'analysis.c',
  'column.c',
  'comparison.c',
  'findings.c',
  'series.c',
  'statistics.c',
  'summary.c',
  'verdict.c',
  'warnings.c',
)
