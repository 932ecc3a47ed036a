# The nonlinear F-16 climbs and descends with a damaged elevator and a shifted centre of gravity.
# x and u are deviations from level flight at 502 ft/s, which `mrac check` prints.
# The damage, the commands and the controller are chosen.
plant:
  model: f16
  effectiveness: [0.6, 1]
  f: [-0.3*alpha, 0]
reference:
  lqr: {Q: [1e-3, 1, 10, 100], R: [100, 0.1]}
  B: [0.18635, 0.12605, 11.395, -0.12605]     # -1.03 times the elevator's column of B, so that gamma follows r
command:
  - {type: sine, amplitude: 5*deg, omega: 0.7}
domain: {radius: 1, scale: [50, 0.2, 0.3, 0.3]}
features:
  network: {activation: tanh, width: 128}
adaptation: {gain: 30, Q: [4e-4, 25, 11, 11]}     # Q is about 1/scale^2
simulation: {duration: 60}
