# No test: redraw.sh runs it.
latentlens_add_tests(screenshots GUI LIBRARIES latentlens-test-driver)
add_dependencies(test-screenshots latentlens-product)
