latentlens_add_tests(stability-page GUI LIBRARIES latentlens-test-driver)
add_dependencies(test-stability-page latentlens latentlens-stability)
