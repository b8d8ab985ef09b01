foreach topic : ['boards', 'command', 'endings', 'fs_root', 'guesses', 'limits', 'semihosting']
  test_programs += {
    'name': 'emu/' + topic,
    'sources': files('scenario.c', 'test_' + topic + '.c'),
    'deps': [dependency('jansson', include_type: 'system')],
  }
endforeach
test_programs += {'name': 'emu/mcount', 'sources': files('test_mcount.c')}
