sources += files(
  'general_plant.c',
  'hybrid_plant.c',
  'matched_plant.c',
  'plant.c',
  'plant_design.c',
  'plant_equations.c',
  'plant_graph.c',
  'plant_names.c',
  'plant_source.c',
)
