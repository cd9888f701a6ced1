# Finds the system libraries, each as a target named deps::<library>.

# Defines deps::<library> if both the library and its header are installed.
function(traceconv_find library header)
    find_path(${library}_INCLUDE_DIR ${header})
    find_library(${library}_LIBRARY ${library})
    if(${library}_INCLUDE_DIR AND ${library}_LIBRARY)
        add_library(deps::${library} UNKNOWN IMPORTED GLOBAL)
        set_target_properties(deps::${library} PROPERTIES
            IMPORTED_LOCATION "${${library}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${${library}_INCLUDE_DIR}")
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
traceconv_require(cjson cjson/cJSON.h libcjson-dev cjson)

if(TRACECONV_ISAL)
    traceconv_find(isal isa-l/igzip_lib.h)
    if(NOT TARGET deps::isal)
        message(STATUS "ISA-L (libisal-dev) is not installed: gzip will use zlib, which is slower")
    endif()
endif()
