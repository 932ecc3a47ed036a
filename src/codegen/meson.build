sources += files('block_functions.c', 'codegen.c', 'entry_expressions.c', 'feature_functions.c',
  'fields.c', 'function_plan.c', 'graph_writer.c', 'opaque.c', 'source_file.c', 'text.c', 'unit.c',
  'wires.c')

# The files whose pieces generated code may use, and the templates. source_file.c describes both.
# A piece uses only earlier ones.
runtime_files = files('../base/short_vectors.h', '../equations/arithmetic.h', 'runtime/pieces.h',
  '../controller/band.h', '../controller/rollout.h', '../controller/law/history.h',
  '../controller/law/projection.h', 'runtime/controller.h.in', 'runtime/controller.c.in',
  'runtime/test.c.in', 'runtime/fmu.c.in', 'runtime/modelDescription.xml.in')
sources += custom_target('runtime_files.c', input: runtime_files, output: 'runtime_files.c',
  command: [embed, 'mrac_runtime_files', '@INPUT@'], capture: true)
