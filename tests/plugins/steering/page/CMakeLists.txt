latentlens_add_tests(steering-page GUI LIBRARIES latentlens-test-driver)
add_dependencies(test-steering-page latentlens-steering-panel latentlens-backend-onnx)
