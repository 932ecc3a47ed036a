sources += files('activation_survey.c', 'activations.c', 'blocks.c', 'classical.c',
  'expressions.c', 'network.c', 'rbf.c', 'regressor.c', 'subspace.c')
