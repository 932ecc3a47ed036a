# Observer-based loop transfer recovery: Lavretsky and Wise, Robust and Adaptive Control with
# Aerospace Applications (2013). Only y = C x is measured. C B must have full column rank, and
# (A, B, C) no unstable zero. B2 squares the plant up; the default places the added zeros by LQR.
help: Output feedback, with an observer as the reference model (OBLTR)
gain: 10
parameters:
  v: {value: 0.01, positive: true, help: "The smaller it is, the faster the observer."}
  Q0: {value: eye(n), help: "The observer's weight on the states."}
  R0: {value: "eye(size(C, 1))", help: "Its weight on the outputs."}
  B2:
    value: "null([(null(C)' - placing * spare) * (eye(n) - B * pinv(C*B) * C); B'])"
    help: "The columns that square the plant up."
  spare:
    value: null((C*B)')' * C
    help: "For the default B2: the outputs that u does not reach at once."
  placing:
    value: "lqr(null(C)' * A' * (eye(n) - B * pinv(C*B) * C)' * null(C), (spare * A * null(C))', 1, 1)'"
    help: "For the default B2: their gain, which places the zeros."
requires:
  size(null(C*B), 2) == 0: the rate of some measured output must depend on each input directly
equations: |
  B_bar = [B, B2]
  Qv = Q0 + norm(Q0) / (2 * norm(B_bar * B_bar')) * (1 + 1/v) * B_bar * B_bar'
  L = lqr(A', C', Qv, R0 * v / (v + 1))'
  whiten = inv(sqrtm(R0))
  X = B_bar' * C' * whiten
  mixing = whiten * X' * inv(sqrtm(X * X'))   % V U', where X = U S V'
  M = mixing(:, 1:l)

  x_hat(0) = xr
  Theta(0) = zeros(N, l)
  u = Kx*x_hat + Kr*r - Theta' * features(x_hat)
  miss = y - C*x_hat
  dx_hat/dt = Ar*x_hat + Br*r + B*effectiveness * (u_applied - u) + L*miss
  dTheta/dt = proj(Theta, learning * Gamma * features(x_hat) * miss' * M)
