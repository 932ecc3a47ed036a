# An aircraft holds a commanded angle of attack through integral action. The uncertainty makes it
# statically unstable, so the LQR design diverges by itself; adaptation restores its response.
#
# x = (integral of alpha - r, alpha, pitch rate) in radians and seconds. The numbers are
# second-hand, from public scripts. Chosen: the features and the sample time.
name: short period
plant: {model: short_period}
reference:
  lqr: {Q: [10, 0, 0], R: 1}
command:
  - {type: pulse, amplitude: 0.5*deg, start: 1, end: 10}
  - {type: pulse, amplitude: -0.5*deg, start: 22, end: 32}
  - {type: pulse, amplitude: 1*deg, start: 45, end: 55}
  - {type: pulse, amplitude: -1*deg, start: 65, end: 75}
features:
  state: {}
adaptation: {gain: 4000, Q: 100}
simulation: {duration: 140, sample: 0.1}
