plant: {model: wing_rock, x0: [1, 0]}
reference: {A: [0 1; -4 -3], B: [0; 4]}
domain: {radius: 4}
limiter: {type: none}
features: {bias: {}, network: {width: 3}}
adaptation:
  gain: 5
  projection: {bound: 2}
  parameters: {k: 0.1}
  equations: |
    W(0) = k*randn(N, l)
    h(0) = x
    J = jacobian(Phi, x)
    next(h, 0.5) = diag(1, 1)*e + u_applied
    dW/dt = proj(W, Gamma*(Phi*e'*P*B - k*J*J'*W - Phi_f*y_f'))
    f_hat = W'*features(h) + k*sign(e(2))
simulation: {duration: 1}
