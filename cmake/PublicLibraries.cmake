# libtraceconv as other programs see it: traceconv::traceconv and traceconv::traceconv_static.

# Merges traceconv_core's objects into one of machine code, in which hidden symbols are local. A
# program that links it statically then cannot clash with an internal name. Each function keeps a
# section of its own, so that --gc-sections can still drop what the program does not use.
function(traceconv_merge_objects merged)
    set(own_sections -ffunction-sections -fdata-sections)
    if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
        string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
        separate_arguments(flags UNIX_COMMAND
            "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}")
        set(link "${CMAKE_C_COMPILER}" ${flags} ${CMAKE_C_COMPILE_OPTIONS_IPO} ${own_sections}
            -fPIC -nostdlib)
        if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
            list(APPEND link -flinker-output=nolto-rel)
        else()
            # The code is instrumented already, and clang would merge the sanitizers' runtime in.
            list(APPEND link -fno-sanitize=all)
            if(CMAKE_C_COMPILER_TARGET)
                list(APPEND link "--target=${CMAKE_C_COMPILER_TARGET}")
            endif()
        endif()
    else()
        target_compile_options(traceconv_core PRIVATE ${own_sections})
        set(link "${CMAKE_LINKER}")
    endif()
    add_custom_command(OUTPUT "${merged}"
        COMMAND ${link} -r -o "${merged}.global" "$<TARGET_OBJECTS:traceconv_core>"
        COMMAND "${CMAKE_OBJCOPY}" --localize-hidden "${merged}.global" "${merged}"
        DEPENDS traceconv_core
        BYPRODUCTS "${merged}.global"
        COMMENT "Merging the library's objects"
        COMMAND_EXPAND_LISTS VERBATIM)
    # Without a target of its own, the command would run once for each library, at the same time.
    add_custom_target(traceconv_objects DEPENDS "${merged}")
endfunction()

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY AND CMAKE_LINKER
        AND NOT CMAKE_CONFIGURATION_TYPES)
    set(public_objects "${PROJECT_BINARY_DIR}/traceconv.o")
    traceconv_merge_objects("${public_objects}")
else()
    # traceconv_core's objects may hold only one compiler's bytecode, so these are compiled anew.
    add_library(traceconv_objects OBJECT EXCLUDE_FROM_ALL ${library_sources})
    set_target_properties(traceconv_objects PROPERTIES
        POSITION_INDEPENDENT_CODE ON
        INTERPROCEDURAL_OPTIMIZATION OFF
        INCLUDE_DIRECTORIES "$<TARGET_PROPERTY:traceconv_core,INCLUDE_DIRECTORIES>"
        COMPILE_DEFINITIONS "$<TARGET_PROPERTY:traceconv_core,COMPILE_DEFINITIONS>")
    set(public_objects "$<TARGET_OBJECTS:traceconv_objects>")
endif()

function(traceconv_add_public_library target kind public_name)
    add_library(${target} ${kind} "${public_objects}")
    add_library(traceconv::${public_name} ALIAS ${target})
    add_dependencies(${target} traceconv_objects)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME traceconv
        EXPORT_NAME ${public_name}
        LINKER_LANGUAGE C
        INTERPROCEDURAL_OPTIMIZATION OFF)
    if(NOT top_level AND NOT TRACECONV_INSTALL)
        set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
    target_include_directories(${target} INTERFACE
        "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
    # An installed copy finds these for itself, in traceconvConfig.cmake.
    foreach(dependency IN LISTS library_dependencies)
        target_link_libraries(${target} PRIVATE "$<BUILD_INTERFACE:${dependency}>")
    endforeach()
endfunction()

traceconv_add_public_library(traceconv_shared SHARED traceconv)
traceconv_add_public_library(traceconv_static STATIC traceconv_static)

# Releases only add to the interface, so the SONAME does not follow the version.
set_target_properties(traceconv_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
