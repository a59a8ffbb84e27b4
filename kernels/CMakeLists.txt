foreach(example convolution atomic_sum)
  file(GLOB sources CONFIGURE_DEPENDS ${example}/*)
  clptx_share(examples/${example} ${sources})
endforeach()
