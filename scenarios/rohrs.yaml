# Rohrs' counterexample: classical MRAC, stable in theory, diverges once a fast actuator that the
# design ignores meets a command at the wrong frequency. |x| passes 10 at 20.69 s.
# To plot the drift that leads there, --set simulation.escape=10. rohrs_sigma.yaml is the cure.
#
# No units; time in seconds. Second-hand, from public scripts that cite IEEE Transactions on
# Automatic Control 30(9), 1985. Chosen: the duration and the sample time.
name: Rohrs' counterexample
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
adaptation: {gain: 3}
simulation: {duration: 40, sample: 0.01}
