latentlens_add_fixture(product ../make_inputs.py "${PROJECT_SOURCE_DIR}/resources/sample")
if(EXISTS "${LATENTLENS_REFERENCE_DATA}")
    latentlens_add_fixture(signs unpack_signs.py "${LATENTLENS_REFERENCE_DATA}")
endif()

latentlens_add_tests(cli LIBRARIES latentlens-verbs FIXTURES product signs)
add_dependencies(test-cli latentlens-product)

latentlens_add_fixture(mutants ../make_mutants.py)
set_tests_properties(cli.CorrelateTest PROPERTIES FIXTURES_REQUIRED mutants)
