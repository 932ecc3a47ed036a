# The example that comes with Lekang and Lamperski's paper. An unstable plant follows a large sine
# while an affine shift and 1000 ReLUs cancel f.
#
# No units; time in seconds. From their repository tylerlekang/CDC2024. They taper f to zero beyond
# +-10, where this run does not go. Chosen: x0, the domain, the range of the biases, and the seed.
name: Lekang and Lamperski
plant:
  A: [[0, 1], [-2, 1]]
  B: [[0], [1]]
  effectiveness: 0.75
  f: ["-0.08267*x1^2*x2 + 0.012*abs(x1)*x2 + 0.028*x1^3"]
reference:
  A: [[0, 1], [-4, -4]]
  B: [[0], [4]]
controller: {effectiveness: 0.75}   # they fix Kx and Kr at their ideal values
command:
  - {type: sine, amplitude: 10, omega: 0.5}
domain: {radius: 16}
features:
  bias: {}
  state: {}
  # A sharpness equal to the radius puts each direction on the unit circle in x.
  network: {activation: relu, width: 1000, sampling: sphere, sharpness: 16, normalize: none}
adaptation: {gain: 1, Q: [1, 10]}
simulation: {duration: 100, sample: 0.1}
