#pragma once

#include <QWidget>

class QAction;

namespace latentlens {

/// One tab of the window.
class Page : public QWidget
{
    Q_OBJECT

public:
    /// In the menus, and so within reach of their keys, only while the page is shown.
    virtual QList<QAction *> exportActions() const { return {}; }
    virtual QList<QAction *> editActions() const { return {}; }
    virtual QList<QAction *> viewActions() const { return {}; }
    /// In the Run menu on every page.
    virtual QList<QAction *> runActions() const { return {}; }

    /// Whether the page shows all that it is going to.
    virtual bool isSettled() const { return true; }

signals:
    /// By the name that --page takes.
    void pageRequested(const QString &name);
};

} // namespace latentlens
