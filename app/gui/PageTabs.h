#pragma once

#include <QTabBar>

#include <vector>

class QStackedWidget;

namespace latentlens {

class Page;

/// The tabs in the menu bar, and the stack of pages that they choose from.
class PageTabs : public QTabBar
{
    Q_OBJECT

public:
    /// The start page stands in for the first page while no project is open.
    PageTabs(QStackedWidget &stack, QWidget *startPage);

    void addPage(const QString &name, const QString &title, Page *page);
    /// By the name that --page takes.
    void showPage(const QString &name);
    void setProjectOpen(bool isOpen);

    const std::vector<Page *> &pages() const { return m_pages; }
    Page &currentPage() const { return *m_pages.at(currentIndex()); }

private:
    void raiseCurrent();

    QStackedWidget &m_stack;
    QWidget *m_startPage;
    std::vector<Page *> m_pages;
    bool m_projectIsOpen = false;
};

} // namespace latentlens
