latentlens_add_fixture(mutation make_inputs.py "${PROJECT_SOURCE_DIR}/resources/sample")
latentlens_add_tests(mutation LIBRARIES latentlens-analyses FIXTURES mutation)
add_dependencies(test-mutation latentlens latentlens-backend-torch latentlens-backend-onnx)
