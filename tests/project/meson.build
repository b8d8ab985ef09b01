foreach topic : ['docs', 'example', 'layout', 'manual', 'totals']
  test_programs += {'name': 'project/' + topic, 'sources': files('test_@0@.c'.format(topic))}
endforeach
