# Every library that libmrac needs, with its oldest usable version. docs/install.md has the same list.

sleef = dependency('sleef', version: '>=3.5')
gsl = dependency('gsl', version: '>=2.6')

# Debian's plain `hdf5` may be the MPI build. H5Pset_file_locking came with 1.10.7.
hdf5_version = '>=1.10.7'
hdf5 = dependency('hdf5-serial', version: hdf5_version, required: false)
if hdf5.found()
  hdf5_hl = cc.find_library('hdf5_serial_hl')
else
  hdf5 = dependency('hdf5', language: 'c', version: hdf5_version)
  hdf5_hl = cc.find_library('hdf5_hl')
endif

# SUNDIALS has no pkg-config file. Version 7 moved its common parts to sundials_core.
sundials = [
  cc.find_library('sundials_cvode', has_headers: 'cvode/cvode.h'),
  cc.find_library('sundials_core', required: false),
]

dependencies = [
  cc.find_library('m'),
  cc.find_library('dl', required: false),
  dependency('threads'),
  dependency('nlopt', version: '>=2.6'),
  dependency('yaml-0.1', version: '>=0.2.2'),
  gsl,
  hdf5,
  hdf5_hl,
  sleef,
  sundials,
]
