set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_executable(example example.c)
target_link_libraries(example uaix::shared)

option(UAIX_TESTS "Build the tests, which need Linux, valgrind, a C++ compiler and SQLite" OFF)
if(UAIX_TESTS)
    add_subdirectory(tests)
endif()
