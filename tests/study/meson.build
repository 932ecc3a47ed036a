foreach name : ['analysis', 'statistics', 'sweep']
  test(name, executable('test_' + name, 'test_' + name + '.c',
    dependencies: [mrac_internal_dep, cmocka]))
endforeach
