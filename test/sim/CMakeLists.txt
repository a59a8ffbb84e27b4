clptx_add_device_test(clptx-sim-tests SOURCES DriverTest.cpp ExecutionTest.cpp FaultTest.cpp RawDevice.cpp
                      LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(clptx-sim-tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
