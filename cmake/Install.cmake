# What is installed. Each program is a component, which the Debian packages and the tarball take whole.
set(CMAKE_INSTALL_DOCDIR share/doc/weft CACHE STRING "Where the manual goes")
include(GNUInstallDirs)
set(WEFT_ZSH_DIR ${CMAKE_INSTALL_DATADIR}/zsh/site-functions CACHE STRING "Where the completion for zsh goes")
set(WEFT_PACKAGING ${PROJECT_SOURCE_DIR}/packaging)

# The program, its man page and its shell completion.
function(weft_install_program program)
    set(page ${PROJECT_BINARY_DIR}/man/${program}.1)
    set(template ${WEFT_PACKAGING}/man/${program}.1.in)
    set(script ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake)
    set_property(TARGET ${program} APPEND PROPERTY LINK_DEPENDS ${template} ${script})
    add_custom_command(TARGET ${program} POST_BUILD BYPRODUCTS ${page}
        COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DVERSION=${PROJECT_VERSION}
            -DTEMPLATE=${template} -DOUTPUT=${page} -P ${script}
        VERBATIM)

    install(TARGETS ${program} COMPONENT ${program})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${program})
    install(FILES ${WEFT_PACKAGING}/completion/${program}.bash RENAME ${program}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT ${program})
    install(FILES ${WEFT_PACKAGING}/completion/${program}.zsh RENAME _${program}
        DESTINATION ${WEFT_ZSH_DIR} COMPONENT ${program})
    if(program STREQUAL weft)
        install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC COMPONENT weft)
        install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC COMPONENT weft PATTERN *.sh EXCLUDE)
    endif()
endfunction()

function(weft_install_desktop_files)
    install(FILES ${WEFT_PACKAGING}/desktop/weft-gui.desktop
        DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT weft-gui)
    install(FILES ${WEFT_PACKAGING}/desktop/org.example.weft.metainfo.xml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo COMPONENT weft-gui)
    install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/weft.svg
        DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT weft-gui)
endfunction()
