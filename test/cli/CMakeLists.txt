clptx_add_device_test(launcher-test SOURCES DataFileTest.cpp LauncherTest.cpp LIBRARIES clptx_launcher_input)
add_dependencies(launcher-test clptx-run)
clptx_add_test_data(cli data/format1.job.json data/kernels.cl)
