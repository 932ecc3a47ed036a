# Gaudio, Gibson, Annaswamy and Bolender, Provably correct learning algorithms in the presence of
# time-varying features using a variational perspective (2019). With the default mu,
# e'P e + (|Xi - Theta*|^2 + |Theta - Xi|^2)/gain never rises.
help: The high-order tuner, a gradient law with momentum
gain: 10
parameters:
  beta:
    value: 1
    positive: true
    help: "How fast Theta follows the gradient law's weights Xi, in 1/s."
  mu:
    value: "2 * norm(diag(Gamma), inf) * norm(P*B)^2 * norm(inv(Q)) / beta"
    help: "The weight of |Phi|^2."
requires:
  mu >= 0:
equations: |
  Xi(0) = zeros(N, l)
  Theta(0) = zeros(N, l)
  dXi/dt = proj(Xi, learning * Gamma * Phi * e' * P * B)
  dTheta/dt = learning * beta * (1 + mu * Phi' * Phi) * (Xi - Theta)
  f_hat = Theta' * Phi
