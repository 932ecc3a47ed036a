sources += files(
  'actuator.c',
  'actuator_keys.c',
  'noise.c',
  'sensor.c',
  'signal_keys.c',
  'signals.c',
)
