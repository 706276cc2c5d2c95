oikos_layer(oikos_core FOLDERS core USES Threads::Threads)
oikos_layer(oikos_data FOLDERS sim/data USES oikos_core)
oikos_layer(oikos_sim FOLDERS sim sim/saves USES oikos_data)
