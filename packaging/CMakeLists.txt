include(CMakePackageConfigHelpers)

get_property(parts GLOBAL PROPERTY SEGUE_PARTS)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/segue)
configure_package_config_file(segue-config.cmake.in segue-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(segue-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/segue-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/segue-config-version.cmake
        DESTINATION ${package_dir} COMPONENT libraries)
if(NOT SEGUE_PROGRAM)
  return()
endif()

install(TARGETS segue COMPONENT program)
# Where the compiler is not the distribution's own, its runtime goes with the program.
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library} OUTPUT_VARIABLE file
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REAL_PATH ${file} file)
  if(EXISTS ${file} AND NOT file MATCHES "^(/usr)?/lib")
    install(FILES ${file} DESTINATION lib/segue RENAME ${library} COMPONENT program)
    set_target_properties(segue PROPERTIES INSTALL_RPATH $ORIGIN/../lib/segue)
  endif()
endforeach()
install(CODE "execute_process(COMMAND \"$<TARGET_FILE:segue>\" manual COMMAND gzip -9n
              OUTPUT_FILE \"${CMAKE_CURRENT_BINARY_DIR}/segue.1.gz\" COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT program)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/segue.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES completion.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME segue
        COMPONENT program)
install(FILES ../README.md ../CHANGELOG.md TYPE DOC COMPONENT program)
install(FILES ../io/script/segue.d.ts DESTINATION ${CMAKE_INSTALL_DOCDIR}/io/script COMPONENT program)
install(DIRECTORY ../docs ../examples TYPE DOC COMPONENT program
        REGEX "/(segue-data|__pycache__|CMakeLists.txt)$" EXCLUDE)

# The service is only in the package, whose paths are fixed.
file(READ ../tools/starter.toml starter)
string(REPLACE [["segue-data"]] [["/var/lib/segue"]] starter "${starter}")
string(REPLACE docs/ /usr/share/doc/segue/docs/ starter "${starter}")
string(PREPEND starter "# The service's configuration. Run commands for it as the user segue, in /etc/segue.\n#\n")
file(CONFIGURE OUTPUT segue.toml CONTENT "@starter@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../tools/starter.toml)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/segue.toml DESTINATION /etc/segue COMPONENT service EXCLUDE_FROM_ALL)
install(FILES segue.service DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Segue project")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_COMPONENT_PROGRAM_GROUP server)
set(CPACK_COMPONENT_SERVICE_GROUP server)
set(CPACK_DEBIAN_SERVER_PACKAGE_NAME segue)
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION net)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The server and its commands, for routing HL7, JSON and XML.")
set(CPACK_DEBIAN_SERVER_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS adduser)
set(CPACK_DEBIAN_SERVER_PACKAGE_RECOMMENDS ca-certificates)
foreach(file conffiles postinst postrm prerm)
  list(APPEND CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${file})
endforeach()

set(CPACK_DEBIAN_LIBRARIES_PACKAGE_NAME libsegue-dev)
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARIES_DESCRIPTION "Static libraries and headers, for embedding it in C++23.")
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_DEPENDS "pkg-config, liburing-dev, libxxhash-dev")
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_SUGGESTS "libcsv-dev, libjavascriptcoregtk-4.1-dev, libnats-dev, \
libpugixml-dev, libre2-dev, libsimdjson-dev, libsqlite3-dev, libssl-dev")
set(CPACK_COMPONENTS_ALL libraries program service)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
