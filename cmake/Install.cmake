# What `cmake --install` puts where. The folders are fixed, since the programs and the library find
# the GPU module at ../lib/myofield from themselves.

install(TARGETS myofield-cli DESTINATION bin)
if(WITH_CUDA)
  install(TARGETS myofield-gpu DESTINATION lib/myofield)
endif()
if(WITH_GUI)
  install(TARGETS myofield DESTINATION bin)
  install(FILES resources/myofield.desktop DESTINATION share/applications)
  install(FILES resources/icons/myofield.svg DESTINATION share/icons/hicolor/scalable/apps)
  install(FILES resources/myofield-mime.xml DESTINATION share/mime/packages RENAME myofield.xml)
endif()

install(FILES resources/completion/myofield-cli.bash
  DESTINATION share/bash-completion/completions RENAME myofield-cli)
install(FILES resources/completion/myofield-cli.zsh
  DESTINATION share/zsh/vendor-completions RENAME _myofield-cli)
install(FILES resources/completion/myofield-cli.fish DESTINATION share/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/myofield)
install(DIRECTORY docs examples DESTINATION share/doc/myofield)
install(FILES docs/licences.md DESTINATION share/doc/myofield RENAME copyright)
# These are compiled in, so no package of the machine would bring their notices.
foreach(package libcli11-dev libfmt-dev libutfcpp-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright OPTIONAL
    DESTINATION share/doc/myofield/licences RENAME ${package}.txt)
endforeach()

install(TARGETS myofield_api EXPORT Myofield DESTINATION lib)
install(DIRECTORY api/myofield DESTINATION include)
install(EXPORT Myofield NAMESPACE Myofield:: FILE MyofieldConfig.cmake
  DESTINATION lib/cmake/Myofield)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(MyofieldConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/MyofieldConfigVersion.cmake DESTINATION lib/cmake/Myofield)
