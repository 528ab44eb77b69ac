# Libraries that several folders share. One that stays inside a folder is found there.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs)

if(LATENTLENS_GUI)
    find_package(Qt6 REQUIRED COMPONENTS Core Gui Widgets Svg OpenGLWidgets PrintSupport)
endif()
if(LATENTLENS_TESTS)
    find_package(Qt6 REQUIRED COMPONENTS Core Test)
endif()
