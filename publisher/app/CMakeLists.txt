find_package(Torch CONFIG REQUIRED GLOBAL)
find_package(ONNX CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_package(libjpeg-turbo 3 CONFIG REQUIRED)
find_package(ICU COMPONENTS uc REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)
find_path(EXIF_INCLUDE_DIR libexif/exif-data.h REQUIRED)

add_library(loom_pictures STATIC picture_file.cpp picture_generated.cpp)
target_include_directories(loom_pictures PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(loom_pictures SYSTEM PRIVATE ${EXIF_INCLUDE_DIR})
target_link_libraries(loom_pictures PRIVATE PNG::PNG libjpeg-turbo::turbojpeg ${EXIF_LIBRARY})

add_library(loom_prices STATIC
  prices/amounts.cpp prices/columns.cpp prices/generated.cpp prices/price_file.cpp prices/signals.cpp
  prices/stamp.cpp prices/table.cpp prices/times.cpp)
target_include_directories(loom_prices PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(loom_prices PRIVATE ICU::uc)

add_executable(loom-publisher
  demos/image.cpp demos/loom.cpp demos/pinn.cpp demos/spiral.cpp demos/trading.cpp demos/trainer.cpp
  main.cpp files/formats.cpp files/onnx_graph.cpp files/onnx_math_ops.cpp files/onnx_model.cpp
  files/onnx_shape_ops.cpp files/onnx_tensors.cpp files/serve.cpp files/torchscript.cpp)
target_link_libraries(loom-publisher PRIVATE
  loom_pictures loom_prices loom_schema pixelloom torch ONNX::onnx CLI11::CLI11 spdlog::spdlog)
install(TARGETS loom-publisher DESTINATION bin COMPONENT publisher)
