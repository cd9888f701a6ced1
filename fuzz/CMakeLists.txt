# Each fuzz_<name>.c is a target of that name; the other files here are linked into all of them.

file(GLOB target_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" fuzz_*.c)
file(GLOB shared_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(FILTER shared_sources EXCLUDE REGEX "^fuzz_")

add_library(fuzz_support OBJECT ${shared_sources})
target_link_libraries(fuzz_support PUBLIC traceconv_core deps::cjson)

add_custom_target(fuzzers)
foreach(source IN LISTS target_sources)
    get_filename_component(target ${source} NAME_WE)
    add_executable(${target} ${source})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${target} PRIVATE fuzz_support)
    add_dependencies(fuzzers ${target})
endforeach()

target_sources(fuzz_editing PRIVATE mutators/fxt.c)
target_sources(fuzz_fxt PRIVATE mutators/fxt.c)
target_sources(fuzz_writers PRIVATE mutators/fxt.c)
target_sources(fuzz_perfetto PRIVATE mutators/protobuf.c)
