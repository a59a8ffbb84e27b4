clptx_add_device_test(runtime-test SOURCES
  BuildTest.cpp FaultTest.cpp ImageTest.cpp LaunchTest.cpp MemoryTest.cpp QueueTest.cpp VariantTest.cpp)
clptx_add_device_test(runtime-core-test INTERNAL SIM_ONLY SOURCES DriverTest.cpp ManifestTest.cpp)
clptx_add_test_data(runtime data/format1.manifest.json data/format1.tuning.json)
