sources += files('actuator.c', 'blame.c', 'certificate.c', 'controller.c', 'design.c',
  'ellipsoid.c', 'history.c', 'law.c', 'limiter.c', 'loop.c', 'plant.c',
  'reference.c', 'search.c', 'signals.c', 'world.c')
