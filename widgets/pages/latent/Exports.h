#pragma once

#include "core/study/Export.h"

#include <QString>

class QImage;
class QWidget;

namespace latentlens {

class Chart;
class Workspace;

/// Empty if the user cancels.
QString askForFile(QWidget *parent, const QString &title, const QString &name, const QString &filter);

/// Writes the listed samples in their order on the screen, in the background.
void exportList(Workspace &workspace, ExportFormat format, const std::filesystem::path &out);

// These ask where to.
void askAndExportList(QWidget *parent, Workspace &workspace, ExportFormat format);
void askAndExportLabels(QWidget *parent, Workspace &workspace);
void askAndSavePicture(QWidget *parent, Workspace &workspace, const QImage &picture);
void askAndSaveChart(Workspace &workspace, Chart &chart);

} // namespace latentlens
