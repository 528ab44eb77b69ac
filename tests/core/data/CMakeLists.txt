latentlens_add_fixture(data-images make_images.py)
latentlens_add_fixture(data-arrays make_arrays.py)
latentlens_add_tests(data LIBRARIES latentlens-data FIXTURES data-images data-arrays)
