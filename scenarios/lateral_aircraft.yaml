# Two inputs: an aircraft banks left and right with weakened controls and a nonlinear aerodynamic
# coupling. Adaptation cuts the error of the fixed design several times over.
#
# x = (bank, sideslip, roll rate, yaw rate) and u = (aileron, rudder), in radians and seconds.
# A and B are second-hand, from public scripts. Everything else is chosen.
name: lateral aircraft
plant:
  model: lateral_aircraft
  effectiveness: [0.6, 0.8]
  f: ["0.01 + 0.1*abs(phi)*p + 0.5*beta", "0.05*tanh(10*r) - 0.2*phi*abs(phi)"]
reference:
  lqr: {Q: [1, 10, 0.1, 5], R: [10, 1]}
  B: [[0], [-0.00031815], [8.6574], [0.16302]]   # the command is a bank angle, with no sideslip
command:
  - {type: square, amplitude: 15*deg, period: 20}
domain: {radius: 1.5}
features:
  state: {}
  command: {}
  network: {activation: tanh, width: 128}
adaptation:
  gain: 20
  projection: {bound: 10}
simulation: {duration: 60, sample: 0.05}
