latentlens_add_library(pages SHARED)
latentlens_optimise_lightly(latentlens-pages)
target_link_libraries(latentlens-pages PUBLIC latentlens-space latentlens-charts)
target_precompile_headers(latentlens-pages PRIVATE <QAction> <QApplication> <QBoxLayout> <QComboBox> <QDialog>
    <QLabel> <QListWidget> <QPushButton> <QTableView> <QToolButton> <QUndoStack> <Eigen/Core> <filesystem> <thread>)
