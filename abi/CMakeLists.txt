add_library(clptx_abi STATIC
  Architecture.cpp BuiltinType.cpp CompileProtocol.cpp ManifestReader.cpp ManifestWriter.cpp
  Overlap.cpp PtxTokens.cpp Signature.cpp Spirv.cpp Tuning.cpp TypeSpelling.cpp)
target_link_libraries(clptx_abi PUBLIC clptx_base)
target_compile_options(clptx_abi PRIVATE -ffunction-sections -fdata-sections)

configure_file(manifest.schema.json ${PROJECT_BINARY_DIR}/share/clptx/manifest.schema.json COPYONLY)
