# With -Dfuzz=true these are libFuzzer programs; see tools/fuzz. Otherwise they replay the corpus.
foreach name : ['scenario', 'set', 'sweep', 'matrix', 'table', 'equations']
  target = executable('fuzz_' + name, name + '.c', 'fuzz.c', get_option('fuzz') ? [] : 'replay.c',
    link_args: get_option('fuzz') ? ['-fsanitize=fuzzer', '-Wl,--wrap=mrac_read_file'] : [],
    dependencies: mrac_internal_dep)
  if not get_option('fuzz')
    test('corpus of ' + name, target, args: meson.current_source_dir() / 'corpus' / name / '*')
  endif
endforeach
