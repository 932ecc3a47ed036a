# The construction of Lekang and Lamperski, "Function Approximation with Randomly Initialized Neural
# Networks for Approximate Model Reference Adaptive Control", from a base of three tanh units that is
# also the target.
#   mrac approx approx_mollified.yaml --mollification 2,4,8 --seeds 10
# A larger lambda brings the mollified function closer to the base, and makes the draw noisier.
name: three tanh units
dimension: 1
domain: {radius: 1}
features:
  network: {activation: tanh, sharpness: 1, width: 10000}
approx:
  method: mollified
  confidence: 0.95
  base:                     # the sum of c * tanh(sharpness * (w . x/radius + b))
    weights: [0.8, -0.5, 1]
    biases: [0.3, 0.6, -0.9]
    coefficients: [1, -0.7, 0.5]
