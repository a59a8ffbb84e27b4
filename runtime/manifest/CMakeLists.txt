find_package(nlohmann_json 3.11 REQUIRED)

add_library(clptx_manifest STATIC
  BuiltinType.cpp Files.cpp Hash.cpp JsonDocument.cpp ManifestReader.cpp ManifestWriter.cpp Signature.cpp Tuning.cpp
  Wording.cpp)
target_include_directories(clptx_manifest PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(clptx_manifest PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(clptx_manifest PRIVATE -ffunction-sections -fdata-sections)

configure_file(manifest.schema.json ${PROJECT_BINARY_DIR}/share/clptx/manifest.schema.json COPYONLY)
