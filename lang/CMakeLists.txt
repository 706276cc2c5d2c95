oikos_layer(oikos_syntax FOLDERS source diag syntax parse USES oikos_data)
oikos_layer(oikos_check FOLDERS model check USES oikos_syntax)
