# A delta wing that rocks by itself is made to follow steps in roll angle. The gains start at zero,
# so adaptation supplies the whole control law, and the error shrinks as it does.
#
# x = (roll angle, roll rate) in radians and seconds. Example 9.3 of Lavretsky and Wise, taken
# second-hand from public scripts that cite the book. Chosen: the sample time.
name: delta wing
plant: {model: delta_wing}
reference:
  A: [[0, 1], [-1, -1.4]]
  B: [[0], [1]]
controller: {Kx: [[0, 0]], Kr: 0}
command:
  - {type: pulse, amplitude: 5*deg, start: 1, end: 10}
  - {type: pulse, amplitude: -5*deg, start: 22, end: 35}
  - {type: pulse, amplitude: 10*deg, start: 45, end: 55}
  - {type: pulse, amplitude: -10*deg, start: 65, end: 75}
  - {type: pulse, amplitude: 5*deg, start: 90, end: 98}
  - {type: pulse, amplitude: -5*deg, start: 110, end: 120}
features:
  state: {}
  command: {}
  expressions: {terms: ["abs(phi)*p", "abs(p)*p", "phi^3"]}
adaptation: {gain: 100}
simulation: {duration: 140, sample: 0.1}
