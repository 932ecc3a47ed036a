# Nguyen, Optimal control modification for robust adaptive control with large adaptive gain (2012).
# The term in nu damps fast adaptation, at a price: a constant f is estimated as f/(1 + nu).
help: The gradient law with Nguyen's optimal control modification
gain: 10
parameters:
  nu: {value: 0.1, help: "The weight of the damping term."}
requires:
  nu >= 0:
equations: |
  Theta(0) = zeros(N, l)
  f_hat = Theta' * Phi
  damping = B' * P * inv(Ar) * B   % negative definite
  dTheta/dt = proj(Theta, learning * Gamma * Phi * (e' * P * B + nu * f_hat' * damping))
