# A two-link arm in a horizontal plane, holding a load: H(q) q'' + C(q, q') q' = tau. It is the
# example of chapter 9 of Slotine and Li, "Applied Nonlinear Control", taken second-hand from public
# scripts that cite the book.
help: "Two-link arm of Slotine and Li: joint angles and their rates in radians, two torques in N m."
states: [q1, q2, w1, w2]
inputs: [tau1, tau2]
parameters:
  a1: {value: 3.34, positive: true, help: "The constant inertia about the shoulder, in kg m^2."}
  a2: {value: 0.97, positive: true, help: "The inertia about the elbow, in kg m^2."}
  a3: {value: 0.6*sqrt(3), help: "The links' coupling inertia on cos(q2), in kg m^2."}
  a4: {value: 0.6, help: "The same on sin(q2), from the load's offset, in kg m^2."}
equations: |
  m = a3*cos(q2) + a4*sin(q2)
  h = a3*sin(q2) - a4*cos(q2)
  H = [a1 + 2*m, a2 + m; a2 + m, a2]
  C = h * [-w2, -w1 - w2; w1, 0]
  w = [w1; w2]
  dx/dt = [w; H \ (u - C*w)]
