oikos_layer(oikos_ir FOLDERS ir USES fmt::fmt)
oikos_layer(oikos_math FOLDERS lower/math USES oikos_ir)
add_subdirectory(jit)
add_subdirectory(emit)
