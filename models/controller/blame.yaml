# A law is restarted once the limiter has overridden it for a quarter of the reference model's time
# constant, counting only the ticks at which the baseline alone would have passed. A whole time
# constant with no override clears that count.
help: The rule that restarts the law
equations: |
  blame(0) = 0
  calm(0) = 0
  restart = blame > ceil(time_constant / (4 * Ts)) - 0.5 || ~isfinite(sum(u0))
  blame(k+1) = (calm > ceil(time_constant / Ts) - 0.5 ? 0 : blame) + blamed
  calm(k+1) = mu > 0 ? 0 : calm + 1
