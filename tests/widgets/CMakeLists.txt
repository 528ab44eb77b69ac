latentlens_add_tests(widgets GUI LIBRARIES latentlens-charts latentlens-space)
target_precompile_headers(test-widgets PRIVATE <QApplication> <QSignalSpy>)
