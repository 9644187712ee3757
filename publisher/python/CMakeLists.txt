# Lays the package out under python/ in the build folder as it is in the wheel, by links to the sources.
set(package ${PROJECT_BINARY_DIR}/python/pixelloom)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS pixelloom/*.py pixelloom/py.typed)
foreach(source ${sources} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
