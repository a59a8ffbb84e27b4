file(GLOB sources CONFIGURE_DEPENDS *.cpp)
clptx_add_device_test(optimizer-tests SOURCES ${sources})
set_source_files_properties(RandomKernelsTest.cpp PROPERTIES COMPILE_OPTIONS -O1)
