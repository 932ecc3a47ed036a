plant_files = files(
  'cart_pole.yaml',
  'delta_wing.yaml',
  'f16.yaml',
  'helicopter.yaml',
  'lateral_aircraft.yaml',
  'quadrotor.yaml',
  'short_period.yaml',
  'two_link_arm.yaml',
  'wing_rock.yaml',
  'wing_section.yaml',
)
