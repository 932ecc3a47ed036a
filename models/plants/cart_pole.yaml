# A uniform pole, upright at theta = 0, on a cart that a force pushes. The equations and the numbers
# are those of the cart-pole in safe-control-gym (github.com/utiasDSL/safe-control-gym).
help: "Cart-pole: the cart's position in m, the pole's angle in radians, and their rates; one force in N."
states: [position, theta, velocity, omega]
inputs: [force]
parameters:
  cart_mass: {value: 1, positive: true, help: "The cart's mass, in kg."}
  pole_mass: {value: 0.1, positive: true, help: "The pole's mass, in kg."}
  half_length: {value: 0.5, positive: true, help: "Half of the pole's length, in m."}
  g: {value: 9.8, help: "Gravity, in m/s^2."}
equations: |
  mass = cart_mass + pole_mass
  w = (force + pole_mass*half_length*omega^2*sin(theta)) / mass
  swing = (g*sin(theta) - w*cos(theta)) / (half_length*(4/3 - pole_mass*cos(theta)^2/mass))

  dposition/dt = velocity
  dtheta/dt = omega
  dvelocity/dt = w - pole_mass*half_length*swing*cos(theta)/mass
  domega/dt = swing
