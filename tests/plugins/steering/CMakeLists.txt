add_subdirectory(study)
if(LATENTLENS_GUI)
    add_subdirectory(page)
endif()
