oikos_layer(oikos_jit FOLDERS . USES oikos_ir)
