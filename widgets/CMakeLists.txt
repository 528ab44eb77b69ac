if(LATENTLENS_GUI)
    set(CMAKE_AUTOMOC ON)
    latentlens_add_folders(state common charts space pages)
endif()
