# The coefficients are Chowdhary's, taken second-hand from public scripts that cite that work.
# Other published variants differ.
help: "Wing rock with Chowdhary's coefficients: roll angle and roll rate, one aileron."
states: [phi, p]
inputs: [delta_a]
parameters:
  trim: {value: 0.8, help: The constant rolling moment.}
  stiffness: {value: 0.2314, help: The coefficient of phi.}
  damping: {value: 0.6918, help: The coefficient of p.}
  angle_damping: {value: -0.6245, help: The coefficient of |phi| p.}
  rate_damping: {value: 0.0095, help: The coefficient of |p| p.}
  cubic: {value: 0.0214, help: The coefficient of phi^3.}
  effectiveness: {value: 1, help: The aileron's effectiveness Lambda.}
A: [0 1; 0 0]
B: [0; 1]
effectiveness: effectiveness
f: trim + (stiffness + cubic*phi*phi)*phi + (damping + angle_damping*abs(phi) + rate_damping*abs(p))*p
x0: [1, 0]
