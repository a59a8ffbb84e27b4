foreach(way cmake make meson debian runtime_alone git)
  add_test(NAME package.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/use-as-outsider ${way} ${PROJECT_BINARY_DIR})
  set_tests_properties(package.${way} PROPERTIES LABELS package ENVIRONMENT
                       "CLPTX_DEVICE=sim;CLPTX_LIBDEVICE=${CLPTX_LIBDEVICE};BUILD_COMPILER=${CMAKE_CXX_COMPILER}")
endforeach()
# The longest test starts first.
set_tests_properties(package.git PROPERTIES COST 300)
