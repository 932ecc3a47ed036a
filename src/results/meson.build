sources += files('create.c', 'h5.c', 'merge.c', 'place.c', 'reader.c', 'schema.c', 'writer.c')

# Debian's plain `hdf5` may be the MPI build.
hdf5 = dependency('hdf5-serial', required: false)
if hdf5.found()
  dependencies += [hdf5, cc.find_library('hdf5_serial_hl')]
else
  dependencies += [dependency('hdf5', language: 'c'), cc.find_library('hdf5_hl')]
endif
