# Roll of a delta wing at a high angle of attack: example 9.3 of Lavretsky and Wise, "Robust and
# Adaptive Control", taken second-hand from public scripts that cite the book.
help: "Delta wing of Lavretsky and Wise: roll angle and roll rate in radians, one aileron."
states: [phi, p]
inputs: [delta_a]
parameters:
  stiffness: {value: -0.018, help: "Roll acceleration per phi, in 1/s^2."}
  damping: {value: 0.015, help: "Roll acceleration per p, in 1/s."}
  angle_damping: {value: -0.062, help: "The same per |phi| p, in 1/(rad s)."}
  rate_damping: {value: 0.009, help: "The same per |p| p, in 1/rad."}
  cubic: {value: 0.021, help: "The same per phi^3, in 1/(rad s)^2."}
  effectiveness: {value: 0.75, help: The aileron's effectiveness Lambda.}
A: [[0, 1], [stiffness, damping]]
B: [0; 1]
effectiveness: effectiveness
# The airflow does not weaken with the aileron, so the Lambda that multiplies f is divided out.
f: ((angle_damping*abs(phi) + rate_damping*abs(p))*p + cubic*phi*phi*phi) / effectiveness
x0: [10*deg, 0]
