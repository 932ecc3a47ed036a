# The interpreter for `mrac plot` and `mrac report`. Simulating needs none.
python_path = get_option('python')
foreach name : ['python3', '/usr/bin/python3']
  candidate = find_program(name, required: false)
  if python_path == '' and candidate.found()
    python_path = run_command(candidate, '-c',
      'import h5py, matplotlib, sys; print(sys.executable)', check: false).stdout().strip()
  endif
endforeach

python_dir = get_option('datadir') / 'mrac' / 'python'
install_data('launch.py', install_dir: python_dir)
install_subdir('mrac', install_dir: python_dir,
  exclude_directories: ['__pycache__', 'figures/__pycache__', 'symbolic/__pycache__'])

# The command finds the script relative to its own path, so an installed tree can be moved.
python_dir_from_bin = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / python_dir,
  check: true).stdout().strip()
run_command('ln', '-sf', files('launch.py'), meson.current_build_dir(), check: true)

python_settings = configuration_data()
python_settings.set_quoted('CONFIGURED_PYTHON', python_path)
python_settings.set_quoted('INSTALLED_SCRIPT', python_dir_from_bin / 'launch.py')
python_settings.set_quoted('UNINSTALLED_SCRIPT', '../python/launch.py')
configure_file(output: 'python_settings.h', configuration: python_settings)
python_dep = declare_dependency(include_directories: include_directories('.'))
