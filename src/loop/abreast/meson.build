sources += files('abreast.c', 'controller.c', 'events.c', 'hidden_features.c', 'links.c', 'motion.c',
  'parts.c', 'step.c', 'step_metrics.c', 'tick.c')
