# Each fuzz_<name>.c is a target of that name; the other files here are linked where needed.

file(GLOB target_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" fuzz_*.c)
file(GLOB shared_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(FILTER shared_sources EXCLUDE REGEX "^fuzz_|^sanitizer_options")

# libFuzzer scans the counters of all linked code after each run, so lean targets link little.
add_library(fuzz_support STATIC ${shared_sources})
target_link_libraries(fuzz_support PUBLIC traceconv_core deps::cjson)

add_custom_target(fuzzers)
foreach(source IN LISTS target_sources)
    get_filename_component(target ${source} NAME_WE)
    add_executable(${target} ${source} sanitizer_options.c)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${target} PRIVATE fuzz_support)
    add_dependencies(fuzzers ${target})
endforeach()

foreach(target fuzz_editing fuzz_fxt fuzz_lean_fxt fuzz_writers)
    target_sources(${target} PRIVATE mutators/fxt.c)
endforeach()
foreach(target fuzz_lean_perfetto fuzz_lean_pprof fuzz_perfetto fuzz_perfetto_cut)
    target_sources(${target} PRIVATE mutators/protobuf.c)
endforeach()
