# v is the reference limiter's push, L the gain of a closed-loop model, and the hedge is that of
# model_hedge.yaml. Each is zero where the scenario does not have it. der(xr) leaves the hedge out,
# since a hedge follows from u. When the law is restarted, xr starts again from the measurement.
help: The reference model
equations: |
  xr(0) = has_x0 && t == 0 ? x0 : measured
  e = x - xr
  dxr/dt = Ar * xr + Br * r + B * v + L * e + hedge
