# CPack's settings for one .deb with all that is installed.

function(traceconv_ask_git answer)
    execute_process(COMMAND git ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    set(${answer} "${output}" PARENT_SCOPE)
endfunction()

# The maintainer is whoever builds the package or, where git knows no user, the latest author.
if(NOT CPACK_PACKAGE_CONTACT)
    traceconv_ask_git(user_name config user.name)
    traceconv_ask_git(user_email config user.email)
    if(user_name AND user_email)
        set(CPACK_PACKAGE_CONTACT "${user_name} <${user_email}>")
    else()
        traceconv_ask_git(CPACK_PACKAGE_CONTACT log -1 "--format=%an <%ae>")
    endif()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DESCRIPTION "\
The traceconv program converts traces between FXT, Chrome JSON and Perfetto
protobuf, and checks and repairs them. The C library, libtraceconv, does the same
and records traces from a running program.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# Only linking with the static library needs these.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libexpat1-dev, libzstd-dev, zlib1g-dev")
if(isal IN_LIST system_libraries)
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libisal-dev")
endif()

include(CPack)
