test_programs += {
  'name': 'native/tier',
  'sources': files('test_tier.c'),
  'deps': [snippet_dep],
}
