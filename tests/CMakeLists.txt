traceconv_require(criterion criterion/criterion.h libcriterion-dev criterion)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(FILTER test_sources EXCLUDE REGEX "^(bench|packaging)/")
if(TRACECONV_SANITIZERS MATCHES "thread")
    # Only the suites named threads_* are worth running there.
    foreach(source IN LISTS test_sources)
        file(STRINGS ${source} threaded_tests REGEX "^Test\\(threads")
        if(source MATCHES "_test\\.c$" AND NOT threaded_tests)
            list(REMOVE_ITEM test_sources ${source})
        endif()
    endforeach()
else()
    list(REMOVE_ITEM test_sources runner/in_process.c)
endif()

add_executable(traceconv_tests ${test_sources})
target_compile_definitions(traceconv_tests PRIVATE
    TC_FIXTURES="${PROJECT_SOURCE_DIR}/fixtures"
    TC_PROGRAM="$<TARGET_FILE:traceconv>")
# Criterion's macros trip these.
target_compile_options(traceconv_tests PRIVATE -Wno-pedantic -Wno-missing-prototypes -Wno-cast-qual)
# Optimising the tests would take longer than running them.
target_compile_options(traceconv_tests PRIVATE -O0 -fno-lto)
target_link_libraries(traceconv_tests PRIVATE traceconv_core deps::criterion deps::cjson)
add_dependencies(traceconv_tests traceconv)

# support/faults.c stands between the project and these.
foreach(function malloc calloc realloc read pread64 write access pthread_create)
    target_link_options(traceconv_tests PRIVATE "LINKER:--wrap=${function}")
endforeach()

add_test(NAME criterion COMMAND traceconv_tests)
