cmake_minimum_required(VERSION 3.25)
project(Oikos VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -ffp-contract=off)
include_directories(${PROJECT_SOURCE_DIR})

option(BUILD_TESTING "Build the tests" ON)
set(OIKOS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(OIKOS_SANITIZE)
  # Clang's check of called functions reads a signature that JIT-compiled code does not have.
  add_compile_options(-fsanitize=${OIKOS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
                      $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  add_link_options(-fsanitize=${OIKOS_SANITIZE})
endif()

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# oikos_layer(NAME FOLDERS folder... [USES target...]): a library of the sources in those folders.
function(oikos_layer name)
  cmake_parse_arguments(LAYER "" "" "FOLDERS;USES" ${ARGN})
  list(TRANSFORM LAYER_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${LAYER_FOLDERS})
  if(NOT sources)
    add_library(${name} INTERFACE)
    return()
  endif()
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${LAYER_USES})
endfunction()

add_subdirectory(runtime)
add_subdirectory(lang)
add_subdirectory(compiler)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
