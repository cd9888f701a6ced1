# What `cmake --install` puts where. Installed files find each other by relative paths, so that the
# prefix can be chosen when installing, or moved afterwards.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(generated "${PROJECT_BINARY_DIR}/packaging")

function(traceconv_install_libraries)
    install(TARGETS traceconv_shared traceconv_static EXPORT traceconvTargets
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(DIRECTORY include/traceconv TYPE INCLUDE FILES_MATCHING PATTERN "*.h")
endfunction()

function(traceconv_install_cmake_package)
    set(destination "${CMAKE_INSTALL_LIBDIR}/cmake/traceconv")
    configure_file(packaging/traceconvConfig.cmake.in "${generated}/traceconvConfig.cmake" @ONLY)
    write_basic_package_version_file("${generated}/traceconvConfigVersion.cmake"
        COMPATIBILITY AnyNewerVersion)
    install(EXPORT traceconvTargets NAMESPACE traceconv:: DESTINATION "${destination}")
    install(FILES "${generated}/traceconvConfig.cmake" "${generated}/traceconvConfigVersion.cmake"
        DESTINATION "${destination}")
endfunction()

function(traceconv_install_pkg_config)
    file(RELATIVE_PATH libdir_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_PREFIX}")
    string(REGEX REPLACE "/$" "" libdir_to_prefix "${libdir_to_prefix}")
    foreach(folder LIBDIR INCLUDEDIR)
        file(RELATIVE_PATH prefix_to_${folder}
            "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_${folder}}")
    endforeach()
    # With Requires.private, even users of the shared library would need these libraries' .pc files.
    set(private_libs "")
    foreach(library IN LISTS system_libraries)
        get_filename_component(folder "${TRACECONV_${library}_LIBRARY}" DIRECTORY)
        if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
            string(APPEND private_libs "-L${folder} ")
        endif()
        string(APPEND private_libs "-l${library} ")
    endforeach()
    configure_file(packaging/traceconv.pc.in "${generated}/traceconv.pc" @ONLY)
    install(FILES "${generated}/traceconv.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

function(traceconv_install_program)
    install(TARGETS traceconv)
    configure_file(packaging/traceconv.1.in "${generated}/traceconv.1" @ONLY)
    install(FILES "${generated}/traceconv.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")

    install(FILES packaging/completions/traceconv.bash RENAME traceconv
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
    # Debian's zsh looks for site-functions only under /usr/local.
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
        set(zsh_folder vendor-completions)
    endif()
    install(FILES packaging/completions/traceconv.zsh RENAME _traceconv
        DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/${zsh_folder}")
endfunction()

traceconv_install_libraries()
traceconv_install_cmake_package()
traceconv_install_pkg_config()
if(TRACECONV_PROGRAM)
    traceconv_install_program()
endif()
