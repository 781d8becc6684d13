add_executable(weft-gui main.cpp)
target_link_libraries(weft-gui PRIVATE weft-ui)
install(TARGETS weft-gui)
