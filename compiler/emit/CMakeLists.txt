oikos_layer(oikos_emit FOLDERS . USES oikos_ir)
