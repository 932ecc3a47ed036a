sources += files(
  'certificate.c',
  'climb.c',
  'ellipsoid.c',
  'matching.c',
  'maximum.c',
  'proof.c',
  'reasons.c',
  'recovery.c',
  'search.c',
  'step_peak.c',
  'trim.c',
)
