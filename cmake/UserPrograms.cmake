# The examples and the recording benchmark, which are built only on request. They see the library
# as any other program does: public headers, and no optimisation across the call.

function(traceconv_add_user_program target source)
    add_executable(${target} EXCLUDE_FROM_ALL "${source}")
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
    target_link_libraries(${target} PRIVATE traceconv::traceconv_static)
endfunction()

file(GLOB user_sources CONFIGURE_DEPENDS docs/examples/*.c tests/bench/*.c)
foreach(source IN LISTS user_sources)
    get_filename_component(name "${source}" NAME_WE)
    traceconv_add_user_program(${name} "${source}")
endforeach()
