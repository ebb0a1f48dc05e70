# find_package(gridtune) gives gridtune::gridtune (shared), gridtune::static and gridtune::program.
if(TARGET gridtune::gridtune)
  return()
endif()
get_filename_component(_gridtune_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(gridtune::gridtune SHARED IMPORTED)
set_target_properties(gridtune::gridtune PROPERTIES
  IMPORTED_LOCATION "${_gridtune_prefix}/lib/libgridtune.so.@VERSION@"
  IMPORTED_SONAME libgridtune.so.@ABI@
  INTERFACE_INCLUDE_DIRECTORIES "${_gridtune_prefix}/include")

add_library(gridtune::static STATIC IMPORTED)
set_target_properties(gridtune::static PROPERTIES
  IMPORTED_LOCATION "${_gridtune_prefix}/lib/libgridtune.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_gridtune_prefix}/include"
  INTERFACE_LINK_LIBRARIES "@SQLITE@;m;dl;pthread")

add_executable(gridtune::program IMPORTED)
set_target_properties(gridtune::program PROPERTIES
  IMPORTED_LOCATION "${_gridtune_prefix}/bin/gridtune")

unset(_gridtune_prefix)
