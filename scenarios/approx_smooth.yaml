# A study with no plant: how wide must a network be for a smooth function of two variables?
#   mrac approx approx_smooth.yaml --activations tanh,relu,step --widths 16,64,256 --seeds 5
# tanh's error falls far faster with the width than relu's, and relu's faster than step's.
name: smooth target
target: exp(-x1^2) * sin(2*x2) + x1*x2/2
dimension: 2
domain: {radius: 1.5}
