# A cart balances its pole and moves from side to side, with friction and a weak motor.
# The reference is the linearisation under LQR. The friction, the commands and the controller are chosen.
plant:
  model: cart_pole
  effectiveness: 0.7
  f: -0.5*tanh(10*velocity) - velocity
  x0: [0, 10*deg, 0, 0]
reference:
  lqr: {Q: [1, 1, 1, 1]}
  B: [0, 0, -0.9756, 1.4634]     # B times the LQR gain on the position, so that it follows r
command:
  - {type: square, amplitude: 0.5, period: 20}
domain: {radius: 2}
features:
  network: {activation: tanh, width: 128}
adaptation: {gain: 30}
simulation: {duration: 60}
