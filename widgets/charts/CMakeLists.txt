include(QCustomPlot)

latentlens_add_library(charts SHARED)
latentlens_optimise_lightly(latentlens-charts)
target_link_libraries(latentlens-charts PUBLIC latentlens-common PRIVATE qcustomplot)
