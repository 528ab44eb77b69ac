#pragma once

#include "widgets/state/Workspace.h"

#include <QMainWindow>

class QLabel;
class QStackedWidget;

namespace latentlens {

class AnalysisDialog;
class Banner;
class ImportDialog;
class LatentPage;
class Page;
class PageTabs;
class StartPage;

/// Wires the pages, the menus and the status bar to one workspace.
class MainWindow : public QMainWindow
{
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    Workspace &workspace() { return m_workspace; }
    void openSample();
    /// By the name that --page takes.
    void showPage(const QString &name);
    /// Whether all background work is done and drawn.
    bool isSettled();

protected:
    void dragEnterEvent(QDragEnterEvent *event) override;
    void dragLeaveEvent(QDragLeaveEvent *event) override;
    void dropEvent(QDropEvent *event) override;
    void closeEvent(QCloseEvent *event) override;

private:
    QAction *command(const QString &name, const QString &icon, const QString &text, const QKeySequence &key,
                     const std::function<void()> &run);
    void createPages();
    void addPluginPages();
    void createMenus();
    /// Keeps the shown page's own actions in the menu, before the given action.
    void followPage(QMenu *menu, QAction *before, QList<QAction *> (Page::*actions)() const);
    void createStatusBar();
    void launch(AnalysisDialog *dialog);
    ImportDialog *openImportDialog(bool changesProject);
    void openScoresDialog();
    void askForProject();
    void showProject();
    void showError(const Error &error);
    void showWarnings();

    Workspace m_workspace;
    std::map<QString, QAction *> m_commands;
    QStackedWidget *m_pages;
    PageTabs *m_tabs = nullptr;
    StartPage *m_start = nullptr;
    LatentPage *m_latent = nullptr;
    Banner *m_error;
    Banner *m_warning;
    QLabel *m_device;
    QStringList m_dismissed;
    std::filesystem::path m_remembered;
};

} // namespace latentlens
