latentlens_add_fixture(steering make_models.py "${PROJECT_SOURCE_DIR}/resources/examples/steering")
latentlens_add_tests(steering LIBRARIES latentlens-steering FIXTURES steering)
add_dependencies(test-steering latentlens latentlens-backend-onnx latentlens-backend-torch)
