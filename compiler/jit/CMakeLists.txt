find_package(LLVM CONFIG REQUIRED HINTS /usr/lib/llvm-19 /usr/lib/llvm-22)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "Oikos needs LLVM 19 or later, not ${LLVM_PACKAGE_VERSION}. Set LLVM_DIR to choose another.")
endif()

oikos_layer(oikos_jit FOLDERS . USES oikos_ir)
target_include_directories(oikos_jit SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

# Static, and with only this machine's code generator, so that the process starts quickly.
llvm_map_components_to_libnames(llvm_libraries orcjit nativecodegen passes)
target_link_libraries(oikos_jit PRIVATE ${llvm_libraries})
target_link_options(oikos_jit INTERFACE "$<$<PLATFORM_ID:Linux>:LINKER:--as-needed,--gc-sections>")
