# Finds the system libraries, each as a target named deps::<library>.

# Defines deps::<library> if both the library and its header are installed.
function(traceconv_find library header)
    find_path(TRACECONV_${library}_INCLUDE_DIR ${header})
    find_library(TRACECONV_${library}_LIBRARY ${library})
    if(TRACECONV_${library}_INCLUDE_DIR AND TRACECONV_${library}_LIBRARY
            AND NOT TARGET deps::${library})
        add_library(deps::${library} UNKNOWN IMPORTED)
        set_target_properties(deps::${library} PROPERTIES
            IMPORTED_LOCATION "${TRACECONV_${library}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${TRACECONV_${library}_INCLUDE_DIR}")
    endif()
endfunction()

function(traceconv_require library header debian_package homebrew_package)
    traceconv_find(${library} ${header})
    if(NOT TARGET deps::${library})
        message(FATAL_ERROR "lib${library} or its header <${header}> is missing. Install it with\n"
            "  apt-get install ${debian_package}    (Debian, Ubuntu)\n"
            "  brew install ${homebrew_package}    (macOS)\n")
    endif()
endfunction()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

traceconv_require(z zlib.h zlib1g-dev zlib)
traceconv_require(zstd zstd.h libzstd-dev zstd)
traceconv_require(expat expat.h libexpat1-dev expat)
set(system_libraries zstd z expat)

if(TRACECONV_ISAL)
    traceconv_find(isal isa-l/igzip_lib.h)
    if(TARGET deps::isal)
        list(APPEND system_libraries isal)
    else()
        message(STATUS "ISA-L (libisal-dev) is not installed: gzip will use zlib, which is slower")
    endif()
endif()

list(TRANSFORM system_libraries PREPEND deps:: OUTPUT_VARIABLE library_dependencies)
list(APPEND library_dependencies Threads::Threads m)

if(TRACECONV_PROGRAM)
    traceconv_require(cjson cjson/cJSON.h libcjson-dev cjson)
    traceconv_find(microhttpd microhttpd.h)
    if(TARGET deps::microhttpd)
        # That function came with 0.9.73.
        file(STRINGS "${TRACECONV_microhttpd_INCLUDE_DIR}/microhttpd.h" can_serve
            REGEX "^MHD_run_wait")
    endif()
    if(NOT TRACECONV_OPEN)
        set(can_serve "")
    elseif(NOT can_serve)
        message(STATUS "libmicrohttpd (libmicrohttpd-dev) is not installed: `open` will not work")
    endif()
endif()
