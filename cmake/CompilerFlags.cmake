# The language level, warnings, optimisation and instrumentation of every target.

include(CheckCCompilerFlag)
include(CheckIPOSupported)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
# TRACECONV_API marks the exceptions.
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_definitions(_POSIX_C_SOURCE=200809L _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
if(APPLE)
    # Without this, the POSIX level above hides the processor count from sysconf().
    add_compile_definitions(_DARWIN_C_SOURCE)
endif()

add_compile_options(
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
    -Wold-style-definition -Wformat=2 -Wvla -Wundef -Wcast-qual -Wwrite-strings -Wpointer-arith
    -Wimplicit-fallthrough -Werror=implicit-function-declaration)
if(TRACECONV_WERROR)
    add_compile_options(-Werror)
endif()

# Lets position-independent code inline its own exported functions.
check_c_compiler_flag(-fno-semantic-interposition TRACECONV_HAVE_NO_SEMANTIC_INTERPOSITION)
if(TRACECONV_HAVE_NO_SEMANTIC_INTERPOSITION AND NOT APPLE)
    add_compile_options(-fno-semantic-interposition)
endif()

# One wide load of two fields that were just stored apart stalls, and records are made that way.
add_compile_options(-fno-tree-slp-vectorize)

# gcc takes an expected branch for nine in ten, so after a row of TC_TRY it compiles for size.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    add_compile_options(--param=builtin-expect-probability=99)
endif()

# Where it still does, it would clear a record with a string instruction that is slow to start.
check_c_compiler_flag(-mstringop-strategy=libcall TRACECONV_HAVE_STRINGOP_STRATEGY)
if(TRACECONV_HAVE_STRINGOP_STRATEGY)
    add_compile_options(-mstringop-strategy=libcall)
endif()

set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
if(TRACECONV_LTO AND CMAKE_BUILD_TYPE MATCHES "^Rel")
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION LANGUAGES C)
endif()
if(NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    # Whatever flags were inherited, the public libraries must be made of machine code.
    add_compile_options(-fno-lto)
endif()

if((TRACECONV_FUZZERS OR TRACECONV_COVERAGE) AND NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "Fuzzing and coverage need clang: configure with -DCMAKE_C_COMPILER=clang")
endif()
if(TRACECONV_SANITIZERS)
    add_compile_options(-fsanitize=${TRACECONV_SANITIZERS} -fno-sanitize-recover=all
        -fno-omit-frame-pointer -g)
    add_link_options(-fsanitize=${TRACECONV_SANITIZERS})
endif()
if(TRACECONV_FUZZERS)
    # Tracing comparisons takes half of the time, and mostly sees the sanitizers' own. Dictionaries
    # and mutators supply the constants instead.
    add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
    add_link_options(-fsanitize=fuzzer-no-link)
endif()
if(TRACECONV_COVERAGE)
    add_compile_options(-fprofile-instr-generate -fcoverage-mapping -fprofile-update=atomic)
    add_link_options(-fprofile-instr-generate)
endif()
