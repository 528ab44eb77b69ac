latentlens_add_fixture(exports make_exports.py)
latentlens_add_fixture(scores make_scores.py)
latentlens_add_tests(model LIBRARIES latentlens-model FIXTURES exports onnx scores)
add_dependencies(test-model latentlens-backend-onnx latentlens-backend-torch)
