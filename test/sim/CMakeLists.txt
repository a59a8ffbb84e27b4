clptx_add_device_test(clptx-sim-tests
  SOURCES DriverTest.cpp ExecutionTest.cpp FaultTest.cpp InstructionProbe.cpp InstructionTest.cpp
          RandomProgram.cpp RandomProgramsTest.cpp RawDevice.cpp ReportTest.cpp
  LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(clptx-sim-tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
# It handles millions of samples.
set_source_files_properties(InstructionProbe.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_dependencies(clptx-sim-tests clptx-run)
clptx_add_test_data(sim GpuDigests.txt)
