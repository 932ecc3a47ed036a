sources += files('certificate.c', 'ellipsoid.c', 'linear/feedback_loop.c', 'linear/nyquist.c',
  'linear/response.c', 'matching.c', 'maximum.c', 'points.c', 'proof.c', 'reasons.c', 'recovery.c',
  'trim.c')
