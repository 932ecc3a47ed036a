model_sources = files('built_in.c', 'delta_wing.c', 'helicopter.c', 'lateral_aircraft.c',
  'short_period.c', 'wing_rock.c')
