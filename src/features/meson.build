sources += files('activations.c', 'affine.c', 'blocks.c', 'expressions.c', 'network.c',
  'polynomial.c', 'rbf.c', 'skeleton.c', 'regressor.c', 'subspace.c')
