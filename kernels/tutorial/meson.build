# Finds clptx through pkg-config: set PKG_CONFIG_PATH to its lib/pkgconfig.
project('tutorial', 'cpp', default_options: ['cpp_std=c++20'])

clptx = dependency('clptx', method: 'pkg-config')
kernels = custom_target(
  'kernels',
  input: 'blur.clcpp',
  output: ['blur.clptx.hpp', 'blur.ptx'],
  depfile: 'blur.d',
  command: [find_program(clptx.get_variable('clptx')), '@INPUT@', '--instantiate=blur5=blur<float, 5>',
            '--header=@OUTPUT0@', '-o', '@OUTPUT1@', '-MF', '@DEPFILE@', '-MQ', '@OUTPUT0@'])
executable('blur', 'main.cpp', kernels[0], dependencies: clptx)
