latentlens_add_fixture(campaigns make_inputs.py "${PROJECT_SOURCE_DIR}/resources/sample")
latentlens_add_tests(campaigns LIBRARIES latentlens-verbs FIXTURES campaigns)
add_dependencies(test-campaigns latentlens latentlens-backend-onnx latentlens-backend-torch)
