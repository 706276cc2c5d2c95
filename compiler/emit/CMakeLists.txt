oikos_layer(oikos_emit FOLDERS . USES oikos_ir oikos_data)

# `oikos build` works from anywhere, and compiles only the model, because the runtime is carried ready-made.
add_executable(oikos_embed embed/main.cpp literal.cpp)
target_link_libraries(oikos_embed PRIVATE oikos_data)
foreach(header runtime/core/descriptor.h runtime/lanes/lanes.h runtime/sim/simulator.h)
  list(APPEND paths_and_files ${header} ${PROJECT_SOURCE_DIR}/${header})
  list(APPEND inputs ${PROJECT_SOURCE_DIR}/${header})
endforeach()
foreach(archive oikos_sim oikos_data oikos_core)
  list(APPEND paths_and_files $<TARGET_FILE_NAME:${archive}> $<TARGET_FILE:${archive}>)
  list(APPEND inputs ${archive})
endforeach()
add_custom_command(OUTPUT runtime_files.cpp COMMAND oikos_embed runtime_files.cpp ${paths_and_files}
                   DEPENDS oikos_embed ${inputs} VERBATIM)
add_library(oikos_runtime_files STATIC ${CMAKE_CURRENT_BINARY_DIR}/runtime_files.cpp)
target_link_libraries(oikos_emit PRIVATE oikos_runtime_files)

if(OIKOS_SANITIZE)
  set(runtime_flags "-fsanitize=${OIKOS_SANITIZE} -fno-sanitize-recover=all")
endif()
set_property(SOURCE build.cpp PROPERTY COMPILE_DEFINITIONS
             OIKOS_COMPILER="${CMAKE_CXX_COMPILER}" OIKOS_RUNTIME_FLAGS="${runtime_flags}")
