find_package(onnxruntime REQUIRED)
find_package(protobuf CONFIG REQUIRED)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/OnnxWire.pb.cc" "${CMAKE_CURRENT_BINARY_DIR}/OnnxWire.pb.h")
add_custom_command(OUTPUT ${generated} DEPENDS OnnxWire.proto
    COMMAND protobuf::protoc "--cpp_out=${CMAKE_CURRENT_BINARY_DIR}" "-I${CMAKE_CURRENT_SOURCE_DIR}" OnnxWire.proto)

latentlens_add_library(backend-onnx MODULE)
latentlens_optimise_lightly(latentlens-backend-onnx)
set_target_properties(latentlens-backend-onnx PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_sources(latentlens-backend-onnx PRIVATE ${generated})
target_include_directories(latentlens-backend-onnx SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}"
    "$<TARGET_PROPERTY:onnxruntime::onnxruntime,INTERFACE_INCLUDE_DIRECTORIES>/core/session")
# The full library, though the code is lite: LibTorch loads that one, and a process should not hold both.
target_link_libraries(latentlens-backend-onnx PRIVATE latentlens-base onnxruntime::onnxruntime protobuf::libprotobuf)
