# clptx_add_kernels(<target> SOURCES <file>... [ARCH <sm_NN>...] [OPTIONS <option>...]
#                   [INCLUDE_DIRECTORIES <folder>...] [DEFINITIONS <NAME[=VALUE]>...])
#
# Compiles each source to a module of its own. The target, and those that link it, can then include
# "<source's stem>.clptx.hpp", and are linked with clptx::runtime.
function(clptx_add_kernels target)
  cmake_policy(PUSH)
  cmake_policy(SET CMP0116 NEW)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;ARCH;OPTIONS;INCLUDE_DIRECTORIES;DEFINITIONS")
  if(NOT TARGET ${target})
    message(FATAL_ERROR "clptx_add_kernels: '${target}' is not a target; add it first.")
  elseif(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "clptx_add_kernels: expected SOURCES and at least one file after '${target}'.")
  elseif(NOT TARGET clptx::clptx)
    message(FATAL_ERROR "clptx_add_kernels: this clptx was built without its compiler (CLPTX_BUILD_COMPILER).")
  endif()

  set(options ${arg_OPTIONS})
  foreach(architecture IN LISTS arg_ARCH)
    list(APPEND options --arch=${architecture})
  endforeach()
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    if(NOT folder MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH folder)
    endif()
    list(APPEND options "$<$<NOT:$<STREQUAL:${folder},>>:-I$<JOIN:${folder},$<SEMICOLON>-I>>")
  endforeach()
  foreach(definition IN LISTS arg_DEFINITIONS)
    if(definition MATCHES "^\\$<")
      list(APPEND options "$<$<NOT:$<STREQUAL:${definition},>>:-D$<JOIN:${definition},$<SEMICOLON>-D>>")
    else()
      list(APPEND options "-D${definition}")
    endif()
  endforeach()
  set(extension ptx)
  if(arg_OPTIONS MATCHES "--emit=(cubin|fatbin)")
    set(extension ${CMAKE_MATCH_1})
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    string(APPEND folder "/$<CONFIG>")
  endif()

  # CMake's rewriting of depfiles loses the escapes of these two characters, so Ninja would rebuild every time.
  set(ninja_reads_depfile OFF)
  if(CMAKE_GENERATOR MATCHES Ninja AND "${CMAKE_CURRENT_SOURCE_DIR};${folder};${arg_SOURCES}" MATCHES "#|\\$[^<]")
    cmake_policy(SET CMP0116 OLD)
    set(ninja_reads_depfile ON)
  endif()

  get_property(stems TARGET ${target} PROPERTY CLPTX_KERNEL_STEMS)
  set(headers "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM LAST_ONLY stem)
    # CMake refuses an output whose name has one of these.
    string(REGEX REPLACE "[#<>]" "_" stem "${stem}")
    if(stem IN_LIST stems)
      message(FATAL_ERROR "clptx_add_kernels: two sources of '${target}' would both make ${stem}.clptx.hpp.")
    endif()
    list(APPEND stems "${stem}")
    set(base "${folder}/${stem}")
    set(base_for_depfile "${base}")
    if(ninja_reads_depfile)
      file(RELATIVE_PATH base_for_depfile "${CMAKE_BINARY_DIR}" "${base}")
    endif()
    add_custom_command(
      OUTPUT "${base}.clptx.hpp"
      BYPRODUCTS "${base}.${extension}" "${base}.manifest.json"
      COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
      COMMAND clptx::clptx "${source}" -o "${base}.${extension}" "--header=${base}.clptx.hpp" -MF "${base}.d"
              -MQ "${base_for_depfile}.clptx.hpp" ${options}
      DEPENDS "${source}" clptx::clptx
      DEPFILE "${base_for_depfile}.d"
      COMMENT "Compiling the kernels of ${stem}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND headers "${base}.clptx.hpp")
  endforeach()
  set_property(TARGET ${target} PROPERTY CLPTX_KERNEL_STEMS "${stems}")

  # A target of their own lets this be called from any folder, and more than once.
  list(LENGTH stems count)
  add_custom_target(${target}.kernels.${count} DEPENDS ${headers})
  add_dependencies(${target} ${target}.kernels.${count})
  if(TARGET clptx_sim)
    add_dependencies(${target} clptx_sim)
  endif()
  # Unlike target_link_libraries, this goes with either of that command's signatures.
  foreach(side "" INTERFACE_)
    set_property(TARGET ${target} APPEND PROPERTY ${side}INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${folder}>")
    set_property(TARGET ${target} APPEND PROPERTY ${side}LINK_LIBRARIES clptx::runtime)
  endforeach()
  cmake_policy(POP)
endfunction()
