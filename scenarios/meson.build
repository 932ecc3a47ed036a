scenario_files = files('approx_cosines.yaml', 'approx_mollified.yaml', 'approx_smooth.yaml',
  'wing_rock.yaml')
