find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(libssh REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(tl-expected REQUIRED)
find_path(utfcpp utf8.h PATH_SUFFIXES utf8cpp REQUIRED) # its CMake target has had several names
pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    ${PROJECT_SOURCE_DIR}/profiles/* ${PROJECT_SOURCE_DIR}/resources/*)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embeddedPaths)
add_custom_command(OUTPUT EmbeddedFiles.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}" -DOUTPUT=EmbeddedFiles.cpp
        -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${embeddedPaths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
set_source_files_properties(EmbeddedFiles.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)

add_library(weft-core STATIC EmbeddedFiles.cpp)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt)
foreach(folder IN LISTS folders)
    weft_sources(sources ${folder})
    target_sources(weft-core PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_target_properties(weft-core PROPERTIES UNITY_BUILD_MODE GROUP)
target_include_directories(weft-core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(weft-core SYSTEM PRIVATE ${utfcpp})
target_compile_definitions(weft-core PUBLIC WEFT_VERSION="${PROJECT_VERSION}")
target_precompile_headers(weft-core PRIVATE ${WEFT_COMMON_HEADERS} <nlohmann/json.hpp>)
target_link_libraries(weft-core
    PUBLIC fmt::fmt tl::expected nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE ssh OpenSSL::Crypto simdjson::simdjson pugixml::pugixml PkgConfig::git2 PkgConfig::re2 PkgConfig::yaml
        ZLIB::ZLIB)
