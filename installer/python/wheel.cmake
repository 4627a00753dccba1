# The files of the wheel, as the component `wheel` under site-packages. pyproject.toml has the rest of its description.

set(package weft_opencl)
set(only_there COMPONENT wheel EXCLUDE_FROM_ALL)
install(FILES python/${package}.pth DESTINATION . ${only_there})
install(FILES python/${package}/__init__.py python/${package}/__main__.py python/${package}/weftc.py
        DESTINATION ${package} ${only_there})
install(TARGETS weft weft-compiler LIBRARY DESTINATION ${package}/${private} ${only_there})
install(PROGRAMS gather-vendors DESTINATION ${package}/${private} ${only_there})
install(TARGETS weftc RUNTIME DESTINATION ${package}/bin ${only_there})

if(WEFT_OLDEST_SYSTEM)
  install(CODE "
    set(CPACK_WEFT_OLDEST_SYSTEM [[${CPACK_WEFT_OLDEST_SYSTEM}]])
    set(CPACK_WEFT_SLEEF [[${CPACK_WEFT_SLEEF}]])
    include([[${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake]])
    add_common_licences(\"\${CMAKE_INSTALL_PREFIX}/${package}\")
    add_private_libraries(\"\${CMAKE_INSTALL_PREFIX}/${package}\")" ${only_there})
elseif(SKBUILD)
  # pip is building for this machine alone, whose libraries stay where they are.
  set_target_properties(weft weft-compiler weftc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
