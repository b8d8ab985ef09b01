# The browser itself needs no SDL, so it is built and tested whatever the `gui` option says.
gui_lib = static_library(
  'gui',
  'browser.c',
  'canvas.c',
  'chrome/bars.c',
  'chrome/details.c',
  'chrome/frame.c',
  'chrome/overlays.c',
  'input.c',
  'keys.c',
  'menu.c',
  'scroll.c',
  'session.c',
  'view.c',
  'views/flame.c',
  'views/graph/camera.c',
  'views/graph/draw.c',
  'views/graph/graph.c',
  'views/graph/minimap.c',
  'views/lanes.c',
  'views/source.c',
  'views/source_lines.c',
  'views/table.c',
  'views/timeline.c',
  'widgets.c',
  c_args: strict_args,
  dependencies: profiler_dep,
  build_by_default: false,
)
gui_dep = declare_dependency(link_with: gui_lib, dependencies: profiler_dep)

# Without these, window_dep is a disabler, and so is whatever depends on it.
window_libraries = [gui_dep]
foreach name, version : {'sdl2': '2.0.18', 'SDL2_ttf': '2.0.18', 'fontconfig': '2', 'libpng': '1.6'}
  window_libraries += dependency(
    name,
    version: '>=' + version,
    method: 'pkg-config',
    required: get_option('gui'),
    disabler: true,
    include_type: 'system',
  )
endforeach

window_lib = static_library(
  'window',
  'sdl/fonts.c',
  'sdl/paint.c',
  'sdl/screenshot.c',
  'sdl/window.c',
  c_args: strict_args,
  dependencies: window_libraries,
)
window_dep = declare_dependency(link_with: window_lib, dependencies: window_libraries)
