latentlens_add_tests(stability LIBRARIES latentlens-stability)
add_dependencies(test-stability latentlens)
