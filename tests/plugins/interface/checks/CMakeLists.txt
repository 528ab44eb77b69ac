latentlens_add_tests(plugins GUI LIBRARIES latentlens-test-driver FIXTURES product)
add_dependencies(test-plugins latentlens-product test-user-plugins)
