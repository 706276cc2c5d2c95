find_package(Catch2 2 REQUIRED)
add_library(oikos_test_main STATIC unit/main.cpp)
target_link_libraries(oikos_test_main PUBLIC Catch2::Catch2)
# Catch2 is slow to optimise, and gains nothing by it.
add_compile_options(-O0)
target_compile_options(oikos_test_main PRIVATE -O0)

# oikos_unit_test(NAME FOLDER TARGET...): one test program of the sources in unit/FOLDER.
function(oikos_unit_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE oikos_test_main ${ARGN})
  add_test(NAME unit.${name} COMMAND test_${name})
endfunction()

oikos_unit_test(core runtime/core oikos_core)
oikos_unit_test(data runtime/data oikos_data)
oikos_unit_test(sim runtime/sim oikos_sim)
oikos_unit_test(saves runtime/saves oikos_sim)
oikos_unit_test(syntax lang oikos_check)
oikos_unit_test(backends compiler/backends oikos_jit oikos_emit oikos_math ${CMAKE_DL_LIBS})
oikos_unit_test(math compiler/math oikos_jit oikos_math)

# Cases that state their own results. See lang/README.md.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
function(oikos_language_test name)
  add_test(NAME lang.${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B tests/lang/run.py ${PROJECT_BINARY_DIR}/oikos ${ARGN})
endfunction()

foreach(folder command entities errors examples exchanges faults flow library random saves values views)
  oikos_language_test(${folder} tests/lang/${folder})
endforeach()
oikos_language_test(generated --generated)
file(GLOB pages CONFIGURE_DEPENDS ../README.md ../docs/*.md ../examples/*/README.md)
oikos_language_test(docs ${pages})
add_test(NAME lang.nations
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/lang/examples/nations.py $<TARGET_FILE:oikos>)
add_test(NAME lang.wilds
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/lang/examples/wilds.py $<TARGET_FILE:oikos>)
add_test(NAME lang.codes COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/lang/codes.py)

# Each module's page is what `oikos doc` prints.
file(GLOB modules CONFIGURE_DEPENDS ../stdlib/*.oik)
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  set(page docs/library_${name}.md)
  add_test(NAME lang.library.page.${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND sh -c "\"$0\" doc std.${name} | diff ${page} - || ! echo 'Run: oikos doc std.${name} > ${page}'"
                   $<TARGET_FILE:oikos>)
endforeach()

# See properties/README.md.
foreach(property auction bounds damage exchanges forests grids resuming secrets)
  add_test(NAME properties.${property} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B tests/properties/${property}.py ${PROJECT_BINARY_DIR}/oikos)
endforeach()
foreach(seed 0 1)
  math(EXPR end "${seed} + 1")
  add_test(NAME properties.dividing.${seed} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B tests/properties/dividing.py ${PROJECT_BINARY_DIR}/oikos
                   --seeds ${seed}:${end})
endforeach()

# Random models. See fuzz/README.md.
add_test(NAME fuzz.models
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/fuzz.py ${PROJECT_BINARY_DIR}/oikos)

foreach(twin auction_baseline bazaar_baseline epidemic_baseline territories_baseline wolves_baseline world_baseline)
  add_executable(${twin} bench/${twin}.cpp)
  target_compile_options(${twin} PRIVATE -O3 -march=native -ffp-contract=off)
endforeach()
