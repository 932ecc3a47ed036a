generate = executable('generate', 'completion.c', 'keys.c', 'main.c', 'manual.c', 'schema.c',
  '../cli/threads.c', dependencies: cli_dep)

foreach kind, destination : {
  'manual': [get_option('mandir') / 'man1', 'mrac.1'],
  'completion': [get_option('datadir') / 'bash-completion' / 'completions', 'mrac.bash'],
  'schema': [get_option('datadir') / 'mrac', 'scenario.schema.json'],
}
  custom_target(kind, command: [generate, kind], capture: true, output: destination[1],
    install: true, install_dir: destination[0])
endforeach
