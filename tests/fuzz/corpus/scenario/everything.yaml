parameters: {lam: {uniform: [0.5, 1]}, k: 2*pi}
plant: {A: [0 1; 0 0], B: [0, 1], f: "t > 1 ? a**2 : sin (x2)", d: [0, 0.1*x1], effectiveness: lam, states: [a, b]}
reference: {lqr: {Q: [1, 2], R: 1}, B: [0; 1], feedback: 2}
command:
  - &wave {type: square, period: 0.5}
  - {<<: *wave, amplitude: k}
  - {type: table, points: [0 1; 1 2]}
disturbance: [{type: noise, bandwidth: 3, input: 1}, {type: chirp, omega: 1, omega_end: 2, end: 1, state: 2}]
domain: {radius: 2, scale: [1, 3]}
limiter: {bound: 1 + abs(x1), effectiveness: [0.4, 1]}
features: {bias: , rbf: {grid: 2}, polynomial: {degree: 2, inputs: a}, expressions: {terms: [b]}}
adaptation: {gain: 5, hedge: true, sigma: 0.1, concurrent: {gain: 1, size: 3}, projection: {bound: 1}}
actuator: {limit: 2, numerator: 9, denominator: [1, 4, 9]}
simulation: {duration: 2, sample: 0.5, method: bdf}
