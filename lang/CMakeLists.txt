find_package(nlohmann_json 3 REQUIRED)
find_package(pegtl 3 REQUIRED)

oikos_layer(oikos_syntax FOLDERS source diag syntax parse USES oikos_data fmt::fmt)
target_link_libraries(oikos_syntax PRIVATE nlohmann_json::nlohmann_json taocpp::pegtl)
oikos_layer(oikos_check FOLDERS model check USES oikos_syntax)

# The standard library is built into the program, as one {name, text} pair for each module.
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.oik)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})
set(pairs "")
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  file(READ ${module} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND pairs "{\"${name}\", \"${bytes}\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/standard_modules.inc CONTENT "@pairs@" @ONLY)
target_include_directories(oikos_syntax PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
