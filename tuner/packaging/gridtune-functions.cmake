# Build steps that run gridtune. docs/library.md describes them.
cmake_policy(PUSH)
cmake_policy(VERSION 3.16)
set_property(GLOBAL PROPERTY GRIDTUNE_STEP "${CMAKE_CURRENT_LIST_DIR}/gridtune-step.cmake")

# gridtune_tune(TARGET SCRIPT file [DB file] [ALL] [RECORDED file] [OPTIONS word...] [DEPENDS file...])
function(gridtune_tune target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "SCRIPT;DB;RECORDED" "OPTIONS;DEPENDS")
  _gridtune_check_arguments(gridtune_tune SCRIPT)
  if(NOT DEFINED arg_DB)
    set(arg_DB gridtune.db)
  endif()
  get_filename_component(db "${arg_DB}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(script "${arg_SCRIPT}" ABSOLUTE)
  if(DEFINED arg_RECORDED)
    get_filename_component(recorded "${arg_RECORDED}" ABSOLUTE)
    list(APPEND arg_OPTIONS --recorded "${recorded}")
  endif()

  # The database is no output, so that neither `clean` nor a failed step deletes its results.
  if(arg_ALL)
    set(all ALL)
  else()
    set(all "")
  endif()
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.tuned")
  get_property(step GLOBAL PROPERTY GRIDTUNE_STEP)
  add_custom_target(${target} ${all}
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:gridtune::program>" "-DSCRIPT=${script}" "-DDB=${db}"
            "-DOPTIONS=${arg_OPTIONS}" "-DSTAMP=${stamp}" -P "${step}"
    DEPENDS ${arg_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Tuning ${arg_SCRIPT}"
    USES_TERMINAL VERBATIM)
  set_target_properties(${target} PROPERTIES GRIDTUNE_DB "${db}" GRIDTUNE_STAMP "${stamp}")
endfunction()

# gridtune_export(TARGET OUTPUT file [KERNELS name...] [FORMAT format] [TUNED target...] [DB file]
#                 [ALL] [OPTIONS word...])
function(gridtune_export target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "OUTPUT;FORMAT;DB" "KERNELS;TUNED;OPTIONS")
  _gridtune_check_arguments(gridtune_export OUTPUT)
  if(NOT DEFINED arg_FORMAT)
    set(arg_FORMAT cuh)
  endif()
  if(DEFINED arg_DB)
    get_filename_component(db "${arg_DB}" ABSOLUTE)
  elseif(DEFINED arg_TUNED)
    list(GET arg_TUNED 0 first)
    get_target_property(db ${first} GRIDTUNE_DB)
  else()
    message(FATAL_ERROR "gridtune_export needs a DB, or the TUNED targets that make one")
  endif()
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(folder "${output}" DIRECTORY)
  if(output STREQUAL db)
    message(FATAL_ERROR "gridtune_export would write over its own database, ${db}")
  endif()

  get_property(step GLOBAL PROPERTY GRIDTUNE_STEP)
  set(confirmations "")
  foreach(tuned IN LISTS arg_TUNED)
    list(APPEND confirmations
      COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:gridtune::program>" "-DTUNED=${tuned}"
              "-DDB=$<TARGET_PROPERTY:${tuned},GRIDTUNE_DB>" "-DSTAMP=$<TARGET_PROPERTY:${tuned},GRIDTUNE_STAMP>"
              -P "${step}")
  endforeach()

  # An output that has not changed keeps its date, so that nothing is compiled again.
  if(arg_ALL)
    set(all ALL)
  else()
    set(all "")
  endif()
  set(draft "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.draft")
  add_custom_target(${target}_export ${all}
    COMMAND gridtune::program export ${arg_KERNELS} --format ${arg_FORMAT} --db "${db}" -o "${draft}"
            ${arg_OPTIONS}
    ${confirmations}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${draft}" "${output}"
    BYPRODUCTS "${output}" "${draft}"
    COMMENT "Exporting ${arg_OUTPUT}"
    VERBATIM)
  if(DEFINED arg_TUNED)
    add_dependencies(${target}_export ${arg_TUNED})
  endif()
  add_library(${target} INTERFACE)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  add_dependencies(${target} ${target}_export)
endfunction()

function(_gridtune_check_arguments name required)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${name} does not take: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_${required})
    message(FATAL_ERROR "${name} needs ${required}")
  endif()
endfunction()

cmake_policy(POP)
