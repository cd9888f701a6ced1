cmake_minimum_required(VERSION 3.16)
project(traceconv VERSION 0.1.0 LANGUAGES C
    DESCRIPTION "Read, convert and record traces in the Fuchsia Trace Format")

# As part of another project, this one gives its libraries and leaves the rest to the parent.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)

option(TRACECONV_PROGRAM "Build the traceconv program (needs cJSON)" ${top_level})
option(TRACECONV_INSTALL "Add install rules" ${top_level})
option(TRACECONV_TESTS "Build the Criterion tests" OFF)
option(TRACECONV_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
option(TRACECONV_COVERAGE "Instrument for llvm-cov (needs clang)" OFF)
option(TRACECONV_WERROR "Treat warnings as errors" OFF)
option(TRACECONV_LTO "Optimise release builds at link time, where that is supported" ${top_level})
option(TRACECONV_ISAL "Use ISA-L for gzip if it is installed; zlib is the fallback" ON)
set(TRACECONV_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")

if((TRACECONV_TESTS OR TRACECONV_FUZZERS) AND NOT TRACECONV_PROGRAM)
    message(FATAL_ERROR "The tests and fuzzers need TRACECONV_PROGRAM")
endif()

if(top_level)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

include(cmake/CompilerFlags.cmake)
include(cmake/Dependencies.cmake)

# All of the library with its internals in reach, for the program, the tests and the fuzzers.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
    core/*.c parser/*.c passes/*.c writers/*.c convert/*.c api/*.c recorder/*.c)
add_library(traceconv_core STATIC EXCLUDE_FROM_ALL ${library_sources})
set_target_properties(traceconv_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(traceconv_core PUBLIC "${PROJECT_SOURCE_DIR}" include)
target_compile_definitions(traceconv_core PUBLIC TC_VERSION="${PROJECT_VERSION}")
target_link_libraries(traceconv_core PUBLIC ${library_dependencies})
if(isal IN_LIST system_libraries)
    target_compile_definitions(traceconv_core PRIVATE TC_HAVE_ISAL)
endif()

include(cmake/PublicLibraries.cmake)

if(TRACECONV_PROGRAM)
    file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS cli/*.c)
    add_executable(traceconv ${program_sources})
    target_link_libraries(traceconv PRIVATE traceconv_core deps::cjson)
endif()

if(TRACECONV_INSTALL)
    include(cmake/Install.cmake)
endif()
if(top_level)
    include(cmake/UserPrograms.cmake)
endif()
if(top_level AND TRACECONV_INSTALL)
    include(cmake/DebianPackage.cmake)
endif()
if(TRACECONV_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(TRACECONV_FUZZERS)
    add_subdirectory(fuzz)
endif()
