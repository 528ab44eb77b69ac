latentlens_add_fixture(mutation make_inputs.py "${PROJECT_SOURCE_DIR}/resources/sample")
latentlens_add_tests(mutation LIBRARIES latentlens-verbs FIXTURES mutation)
add_dependencies(test-mutation latentlens latentlens-backend-torch latentlens-backend-onnx)
# CI installs Slurm. Without it, that test says so and is skipped.
set_tests_properties(mutation.SlurmTest PROPERTIES SKIP_REGULAR_EXPRESSION "Slurm is not installed" TIMEOUT 900)
