file(GLOB sources CONFIGURE_DEPENDS *.cpp)
clptx_add_device_test(optimizer-tests SOURCES ${sources})
clptx_optimize_test_sources(RandomKernelsTest.cpp)
