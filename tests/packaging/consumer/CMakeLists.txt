# A project that uses traceconv: fetched from GIT_URL if that is given, and otherwise installed.
cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES C)

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(traceconv GIT_REPOSITORY "${GIT_URL}" GIT_TAG "${GIT_COMMIT}")
    FetchContent_MakeAvailable(traceconv)
else()
    find_package(traceconv ${WANTED_VERSION} REQUIRED)
endif()

set(example ../../../docs/examples/read_trace.c)
add_executable(with_shared ${example})
target_link_libraries(with_shared PRIVATE traceconv::traceconv)
add_executable(with_static ${example})
target_link_libraries(with_static PRIVATE traceconv::traceconv_static)
