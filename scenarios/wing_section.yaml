# A flap stops the flutter of a wing section whose pitch spring is nonlinear.
# Without control it flutters at this speed. The reference is the linearisation under LQR, and the
# network makes up for the spring and for a flap that has lost 70% of its effect. Angles are in radians.
plant:
  model: wing_section
  effectiveness: 0.3
  x0: [0.01, 0.1, 0, 0]
reference:
  lqr: {Q: [1, 10, 0.1, 0.1], R: 10}
domain: {radius: 1, scale: [0.03, 0.3, 0.5, 4]}
features:
  network: {activation: tanh, width: 128}
adaptation: {gain: 3}
simulation: {duration: 10}
