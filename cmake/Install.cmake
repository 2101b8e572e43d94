# Installs one library, with what CMake and pkg-config need to find it.

if(SEGUE_INSTALL)
  include(GNUInstallDirs)
endif()

function(segue_install_library name parts modules libraries)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/segue)
  install(TARGETS segue_${name} EXPORT segue_${name} COMPONENT libraries
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT segue_${name} NAMESPACE segue:: DESTINATION ${package_dir} FILE ${name}_target.cmake
          COMPONENT libraries)
  install(DIRECTORY include/ TYPE INCLUDE COMPONENT libraries)

  set_property(GLOBAL APPEND_STRING PROPERTY SEGUE_PARTS
               "segue_find_part(${name} \"${parts}\" \"${modules}\" \"${libraries}\")\n")

  list(TRANSFORM parts PREPEND segue-)
  list(TRANSFORM modules REPLACE ">=" " >= ")
  list(TRANSFORM libraries PREPEND " -l")
  list(APPEND parts ${modules})
  list(JOIN parts ", " requires)
  list(JOIN libraries "" libraries)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/packaging/part.pc.in segue-${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/segue-${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT libraries)
endfunction()
