# short_period.yaml with a Gaussian bump in the pitching moment, which no linear gain can cancel.
# A network in alpha learns it, and ends up tracking better than the state features do alone.
#
# Radians and seconds. The plant, the LQR weights and the state's gain are second-hand, from public
# scripts. Chosen: the bump, the command, the domain, the network, and Q, which at 100 makes the
# loop amplify small errors.
name: short period with a bump
plant:
  model: short_period
  parameters: {bump: 5*deg, bump_centre: 1*deg, bump_width: 0.5*deg}
reference:
  lqr: {Q: [10, 0, 0], R: 1}
command:
  - {type: square, amplitude: 2*deg, period: 20}
domain: {radius: 10*deg, scale: [2, 1, 3]}
features:
  state: {gain: 4000}
  network: {activation: tanh, width: 64, sharpness: 20, inputs: [alpha], gain: 2}
adaptation: {Q: 10}
simulation: {duration: 140, sample: 0.1}
