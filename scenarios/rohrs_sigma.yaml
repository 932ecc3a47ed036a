# rohrs.yaml with sigma-modification. The leak stops the gains from drifting, so the loop stays
# bounded where the plain law diverges.
#
# No units; time in seconds. Second-hand, from public scripts that cite IEEE Transactions on
# Automatic Control 30(9), 1985. Chosen: sigma and the duration.
name: Rohrs with a leak
plant: {A: -1, B: 2}
actuator: {numerator: [229], denominator: [1, 30, 229]}
reference: {A: -3, B: 3}
controller: {Kx: -0.65, Kr: 1.14}
command:
  - {type: constant, amplitude: 0.3}
  - {type: sine, amplitude: 1.85, omega: 16.1}
features:
  state: {}
  command: {}
adaptation: {gain: 3, sigma: 0.1}
simulation: {duration: 100, sample: 0.02}
