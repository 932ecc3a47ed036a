parameters: {k: {uniform: [1, 2]}, M: [2 0; 0 1]}
plant:
  states: [q, v]
  inputs: [w]
  equations: |
    z(0) = [w; 0]
    c(0) = rand()
    next(c, 0.3) = c/2
    dz/dt = M \ ([w; q] - z)
    U = k*q^2/2
    dx/dt = [v; z(1) - gradient(U, q) - 0.1*sign(v) + interp1([0 1], [0 1], c)]
  trim: {x: [1, 0], u: 1, free: [w, z]}
  f: 0.1*abs(v)
reference: {lqr: {Q: 1}}
sensor: {output: [q, v]}
outputs: {a: U + z(2)}
metrics: {b: peak(a)}
simulation: {duration: 1}
