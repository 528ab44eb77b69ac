# The real window, a user's hands and main(), for the tests of the window and of the plugins' pages.
add_library(latentlens-test-driver STATIC Driver.cpp main.cpp)
latentlens_configure_target(latentlens-test-driver)
target_compile_options(latentlens-test-driver PRIVATE -O0)
target_link_libraries(latentlens-test-driver PUBLIC latentlens-test-support latentlens-window)
