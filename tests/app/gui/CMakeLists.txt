latentlens_add_tests(window GUI LIBRARIES latentlens-test-driver FIXTURES product)
target_precompile_headers(test-window PRIVATE <QtWidgets/QMainWindow> <QtWidgets/QListWidget> <QtWidgets/QComboBox>)
add_dependencies(test-window latentlens-product)
