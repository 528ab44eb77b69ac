latentlens_add_tests(window GUI LIBRARIES latentlens-test-driver FIXTURES product)
add_dependencies(test-window latentlens-product)
set_tests_properties(window.MutationPageTest PROPERTIES FIXTURES_REQUIRED mutants)
